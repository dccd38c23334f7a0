"""The `anthill` command: a client of the kernel, which can also start the embedded stack."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
