"""Finds code that passes the tests without doing what they stand for."""
