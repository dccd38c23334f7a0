"""The ant farm's server: it gives out the page, logs browsers in, and relays their calls to the kernel."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
