"""The attention service's request and response models."""
