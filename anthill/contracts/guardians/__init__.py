"""The guardians' request and response models."""
