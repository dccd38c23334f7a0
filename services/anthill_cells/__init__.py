"""The cell runtime: stateless workers that each run one turn."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
