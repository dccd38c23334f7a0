"""Runs the project's check, compares its results, and guards it against tampering."""
