"""Castes: each role's prompt, tools and limits, and which roles are on a colony's team."""
