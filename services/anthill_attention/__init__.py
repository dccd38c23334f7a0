"""The attention service: text embeddings, routing between tasks, and the vector indexes behind memory."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
