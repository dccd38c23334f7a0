"""Anthill beside other coding agents, on one model and the same tasks."""
