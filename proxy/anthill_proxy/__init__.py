"""The model proxy: every model call goes through it. It holds the providers' keys and the spend ledger."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
