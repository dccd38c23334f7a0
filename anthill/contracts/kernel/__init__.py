"""The requests and answers of the kernel's routes."""
