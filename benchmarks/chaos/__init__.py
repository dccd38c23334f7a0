"""Builds that are disturbed while they work, and what must hold of them afterwards."""
