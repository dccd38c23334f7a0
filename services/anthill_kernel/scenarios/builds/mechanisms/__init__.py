"""Mechanisms that only builds have: advice, and the build-specific parts of governance."""
