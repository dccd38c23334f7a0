"""Mechanisms: optional behaviour that hooks into the round. Each scenario's wiring.py lists those that it uses."""
