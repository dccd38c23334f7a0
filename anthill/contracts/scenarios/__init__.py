"""The request and response models of the life, quiz and city scenarios."""
