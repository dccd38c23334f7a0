"""The request and response models of all services."""
