"""Many colonies at once: the queue, reuse, removal and retention."""
