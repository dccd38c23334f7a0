"""The kernel's request and response models."""
