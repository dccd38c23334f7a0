"""Compares Anthill with other coding agents (Aider, mini-swe-agent) on one model and the same tasks."""
