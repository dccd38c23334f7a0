"""What the dashboard shows of a colony: one more fold over its log. Its shapes and routes are internal."""
