"""Attention routing: which tasks are shown which other tasks' work, and in what order they run."""
