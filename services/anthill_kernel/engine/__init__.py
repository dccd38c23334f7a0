"""Runs colonies, whatever their scenario: rounds, scheduling and turns."""
