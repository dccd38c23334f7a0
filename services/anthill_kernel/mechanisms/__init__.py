"""Optional behaviour that a scenario adds to its rounds."""
