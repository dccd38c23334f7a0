"""The quick mode: a short reply of edits, JSON or prose, after at most a few actions."""
