"""What an operator can do to a colony that is at work."""
