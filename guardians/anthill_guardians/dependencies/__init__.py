"""Installs the packages that an agent adds to a manifest, beside the project's own environment."""
