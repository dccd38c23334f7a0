"""The proxy: the one door to the model. Holds the provider's key and the spend ledger."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
