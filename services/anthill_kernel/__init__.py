"""The kernel: colonies, the round and the public API. The only writer of events."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
