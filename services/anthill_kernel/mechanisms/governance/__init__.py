"""Finding work that goes nowhere, and changing its course."""
