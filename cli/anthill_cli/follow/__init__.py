"""Shows a running colony's progress in a terminal."""
