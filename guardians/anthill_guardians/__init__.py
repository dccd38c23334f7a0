"""The guardians: git objects, trees, environments and sandboxed processes."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
