"""The monitor: it watches ants and services, and asks the kernel for repairs."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
