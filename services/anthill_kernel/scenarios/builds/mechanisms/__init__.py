"""What only a build adds to its rounds: advice, and its side of governance."""
