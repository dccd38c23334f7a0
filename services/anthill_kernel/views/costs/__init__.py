"""Where tokens and money went."""
