"""`anthill check`: runs a check outside the sandbox too, and explains what differs."""
