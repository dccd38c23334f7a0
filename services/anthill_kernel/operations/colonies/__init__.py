"""The colony routes, and what they use: the queue, idempotent creation, reuse and retention."""
