"""Talks to the kernel: sends it a project, and brings back the result."""
