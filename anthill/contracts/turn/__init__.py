"""What a turn is given, what it may use, and what it returns."""
