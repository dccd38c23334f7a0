"""Parses source code into definitions, and splices new definitions into a file."""
