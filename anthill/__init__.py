"""What Anthill's services share: settings, wire formats, the event log, the turn queue and clients."""

import gc

gc.set_threshold(100_000)  # imports make many objects and no garbage; each service sets it back

__all__: list[str] = []  # no Python name is public: docs/compatibility.md says what is
