"""What Anthill's services share: settings, wire formats, the event log, the turn queue and clients."""

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
