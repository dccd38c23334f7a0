"""Reading and changing the stack's models."""
