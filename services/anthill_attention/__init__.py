"""Attention: embeddings, routing, and the indexes of memory."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
