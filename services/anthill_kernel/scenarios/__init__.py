"""The kinds of colony, one folder each."""
