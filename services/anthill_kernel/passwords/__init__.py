"""Passwords in a colony's commands. The log has placeholders, and the commands are kept whole apart from it."""
