"""The guardians service: git repositories, environments, nests, and the sandbox in which checks and commands run."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
