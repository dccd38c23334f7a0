"""Finding the code behind a failure, with no model call."""
