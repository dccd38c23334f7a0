"""Decides a task's next attempt, and builds its prompt."""
