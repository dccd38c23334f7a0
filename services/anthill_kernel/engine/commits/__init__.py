"""The one commit in which a colony's work reaches its user."""
