"""The requests and answers that pass between services."""
