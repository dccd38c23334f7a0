"""An incremental parser for server-sent events, from bytes that may be split anywhere."""

MAX_EVENT_BYTES = 4 * 2**20


class TooLong(Exception):
    """The server sent more than `limit` bytes in one piece."""

    def __init__(self, limit: int) -> None:
        self.limit = limit


class EventParser:
    def __init__(self, limit: int = MAX_EVENT_BYTES) -> None:
        self._limit = limit
        self._line = bytearray()
        self._data = bytearray()
        self._after_cr = False

    def feed(self, received: bytes) -> list[bytes]:
        """The data of the events that these bytes complete. No bytes mean that the stream has ended."""
        if not received:
            return self._finish()
        fresh = received.removeprefix(b"\n") if self._after_cr else received
        self._after_cr = received.endswith(b"\r")
        events = []
        for part in fresh.splitlines(keepends=True):
            self._line += part
            if len(self._line) + len(self._data) > self._limit:
                raise TooLong(self._limit)
            if part.endswith((b"\n", b"\r")) and (event := self._end_line()):
                events.append(event)
        return events

    def _end_line(self) -> bytes | None:
        line = self._line.rstrip(b"\r\n").removeprefix(b"\xef\xbb\xbf")
        self._line.clear()
        if not line:
            event = bytes(self._data.strip())
            self._data.clear()
            return event
        if line.startswith(b"data:"):
            self._data += line[5:].removeprefix(b" ") + b"\n"
        elif line.startswith(b"error:"):  # not in the standard, but some servers report a failure so
            self._data += b'{"error":' + line[6:] + b"}"
        return None

    def _finish(self) -> list[bytes]:
        """A last event may lack its blank line, but a last line that is not ended was cut."""
        event = None if self._line else self._end_line()
        return [event] if event else []
