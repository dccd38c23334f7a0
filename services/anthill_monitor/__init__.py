"""The monitor: it polls the life colony's ants and the services, and asks the kernel to repair or replace ants."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
