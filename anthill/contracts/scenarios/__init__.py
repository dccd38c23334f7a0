"""The requests and answers of the life, quiz and city routes."""
