"""Backing services: the databases and other servers that start inside a job, for a project's tests."""
