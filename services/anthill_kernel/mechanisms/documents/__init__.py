"""A colony's documents, and their way into prompts."""
