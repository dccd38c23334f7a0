"""Parses a model's reply into edits, actions or JSON."""
