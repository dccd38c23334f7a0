"""The stack as a whole: its health, its figures and its diagnostics."""
