"""Tells the program from the user's tests and check, and which changes to those are refused or need a review."""
