"""The whole stack's health, metrics and diagnostics."""
