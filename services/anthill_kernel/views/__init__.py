"""Read-only views of a colony's log."""
