"""API keys, dashboard sessions, and the access check for all of the kernel's routes."""
