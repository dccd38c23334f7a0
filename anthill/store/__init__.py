"""What is kept in Redis: the event log and the turn queue."""
