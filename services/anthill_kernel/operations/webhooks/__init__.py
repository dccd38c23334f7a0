"""Tells other programs how colonies end."""
