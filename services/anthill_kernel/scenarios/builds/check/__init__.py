"""Runs the project's check, and scores its results."""
