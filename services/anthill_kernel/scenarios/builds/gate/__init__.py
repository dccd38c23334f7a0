"""Tests candidates, chooses among them and merges them."""
