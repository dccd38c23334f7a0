"""The dashboard's server: it serves the page, logs browsers in, and relays their API calls to the kernel."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
