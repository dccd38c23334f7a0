"""The scenarios (kinds of colony), one folder each. Each folder's wiring.py says what it is made of."""
