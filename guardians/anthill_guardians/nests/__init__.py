"""Nests (each ant's persistent folders), and the two guardians that act in them: queen (files), antking (commands)."""
