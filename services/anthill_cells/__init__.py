"""The cell runtime: stateless workers that take turns from the queue and run them."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
