"""Documents: uploading, splitting and indexing them, and putting relevant passages into prompts."""
