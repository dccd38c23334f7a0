"""The requests and answers of the attention service."""
