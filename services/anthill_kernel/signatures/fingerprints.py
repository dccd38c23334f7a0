"""Each loaded colony's detector, which reads only the events that it has not seen."""

import asyncio
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from anthill.detector import Detector
from anthill.event_log import EventLog
from anthill.signatures import Fingerprint
from anthill_kernel.colonies import AnyColony


@dataclass
class _Reading:
    detector: Detector = field(default_factory=Detector)
    seq: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Fingerprints:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._readings = WeakKeyDictionary[AnyColony, _Reading]()

    async def of(self, colony: AnyColony) -> Fingerprint:
        reading = self._readings.setdefault(colony, _Reading())
        async with reading.lock:
            async for event in self._log.read(colony.state.id, reading.seq, until=colony.state.seq):
                reading.detector.apply(event)
                reading.seq = event.seq
            return reading.detector.fingerprint()
