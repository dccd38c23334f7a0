"""Scaling benchmarks: by ants, colonies, tasks, files, events and hosts. docs/scaling.md has the findings."""
