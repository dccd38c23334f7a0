"""What a user does with a result: apply it, whole or not at all, or follow it up."""
