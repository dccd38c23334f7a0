"""Finds a project's own check. What a project says of it is untrusted, and only ever runs in the sandbox."""
