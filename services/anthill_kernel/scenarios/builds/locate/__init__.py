"""Fault localisation: finds the code behind a failure, with no model call."""
