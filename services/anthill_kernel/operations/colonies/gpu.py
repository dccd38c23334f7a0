"""Reads free GPU memory with nvidia-smi, if the kernel can see a GPU."""

import asyncio
import math
import re
import subprocess
import time

from anthill.contracts.kernel.system import GpuUse

_QUERY = ["nvidia-smi", "--query-gpu=name,memory.free,memory.total", "--format=csv,noheader,nounits"]
_FRESH_SECONDS = 2
_TIMEOUT_SECONDS = 3


class Gpu:
    def __init__(self) -> None:
        self._cards: list[GpuUse] = []
        self._read_at = -math.inf

    async def cards(self) -> list[GpuUse]:
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._cards, self._read_at = await asyncio.to_thread(_ask), time.monotonic()
        return self._cards

    async def free_mb(self) -> int | None:
        """On the GPU that has the most. None rather than 0 if unknown, since the queue must work without a GPU."""
        return max((card.vram_free_mb for card in await self.cards()), default=None)


def _ask() -> list[GpuUse]:
    try:
        output = subprocess.run(_QUERY, capture_output=True, timeout=_TIMEOUT_SECONDS, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    rows = re.findall(r"(?m)^(.+), (\d+), (\d+)\s*$", output.decode(errors="replace"))
    return [GpuUse(name=name, vram_free_mb=int(free), vram_total_mb=int(total)) for name, free, total in rows]
