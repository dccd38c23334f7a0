"""A colony's files, for those who watch it."""
