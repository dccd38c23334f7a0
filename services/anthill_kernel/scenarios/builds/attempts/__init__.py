"""Chooses a task's next attempt (policy.py), and builds its prompt (prompts.py)."""
