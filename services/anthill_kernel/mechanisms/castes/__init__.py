"""Roles: what each may do, and which of them take part."""
