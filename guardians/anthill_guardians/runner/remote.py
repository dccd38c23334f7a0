"""The guardians' client for a pool of runners: an `Executor` that sends each job to one that has no other."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.runner import protocol
from anthill_guardians.runner.places import key_of, places
from anthill_guardians.runner.protocol import About, Ended, Hello, Refused, Run, Serve, Started
from anthill_guardians.sandbox.isolation import Job, Limits, Service
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.sandbox import Interrupted
from anthill_guardians.sandbox.service import GRACE_SECONDS
from anthill_guardians.sandbox.sockets import address_of

_RECONNECT_SECONDS = 120
_ANSWER_SECONDS = 30
_RETRY_SECONDS = 0.25


class Remote:
    can_serve = has_own_tmp = True
    remedy = None

    def __init__(self, name: str, pool: Path) -> None:
        self._name = name
        self._pool = pool
        self._about = About(isolation=f"a {name} that has not answered yet", toolchain=Toolchain())
        self._busy: set[Path] = set()
        self._freed = asyncio.Event()
        self._queue = asyncio.Lock()
        self._services = 0

    @property
    def is_full(self) -> bool:
        return self._queue.locked() or (bool(self._busy) and self._busy >= {*places(self._pool)})

    def describe(self) -> str:
        return self._about.isolation

    async def ensure_reachable(self, *, wait: bool) -> None:
        deadline = time.monotonic() + _RECONNECT_SECONDS * wait
        while True:
            for place in places(self._pool):
                if await self._answers(place):
                    return
            if time.monotonic() > deadline:
                fix = f"Start it, or see why it stops: `docker compose logs {self._name}`."
                raise AnthillError(f"The {self._name} does not answer at {self._pool}. {fix}", "RUNNER_DOWN", 503)
            await asyncio.sleep(_RETRY_SECONDS)

    async def toolchain(self) -> Toolchain:
        await self.ensure_reachable(wait=True)
        return self._about.toolchain

    async def run(self, job: Job, limits: Limits) -> Ran:
        async with (
            self._free_runner() as place,
            self._request(place, Run(job=job, limits=limits), job.timeout + _ANSWER_SECONDS) as replies,
        ):
            return await self._outcome(replies, lambda _: None)

    async def serve(self, service: Service, root: Path, limits: Limits, started: Callable[[int], object]) -> Ran:
        await self.ensure_reachable(wait=True)
        began = time.monotonic()
        socket_path = await asyncio.to_thread(service.socket_path.resolve)  # the short path is valid only here
        request = Serve(service=replace(service, socket_path=socket_path), root=root, limits=limits)
        self._services += 1
        try:
            if self._services >= sum([await self._answers(place) for place in places(self._pool)]):
                cause = "Each service takes a runner, and the last is kept for checks."
                raise AnthillError(f"{cause} Stop a service, or raise ANTHILL_RUNNERS.", "TOO_MANY_SERVICES", 429)
            async with self._free_runner(queue=False) as place, self._request(place, request) as replies:
                return await self._outcome(replies, started)
        except Interrupted as error:
            return Ran(-signal.SIGKILL, "", str(error), time.monotonic() - began, None)
        finally:
            self._services -= 1

    @asynccontextmanager
    async def _free_runner(self, *, queue: bool = True) -> AsyncIterator[Path]:
        """A service does not queue behind checks, since it has only seconds to answer."""
        async with self._queue if queue else nullcontext():
            while not (place := await self._find_free()):
                await self.ensure_reachable(wait=True)
                with suppress(TimeoutError):  # a runner may also have started
                    await asyncio.wait_for(self._freed.wait(), _RETRY_SECONDS)
            self._busy.add(place)
        try:
            yield place
        finally:
            self._busy.remove(place)
            self._freed.set()

    async def _find_free(self) -> Path | None:
        self._freed.clear()
        for place in places(self._pool):
            if place not in self._busy and await self._answers(place) and place not in self._busy:
                return place
        return None

    async def _answers(self, place: Path) -> bool:
        with suppress(Interrupted):
            async with self._request(place, Hello(), _ANSWER_SECONDS) as replies:
                about = await self._next(replies)
            assert isinstance(about, About)
            self._about = about
            return True
        return False

    @asynccontextmanager
    async def _request(
        self, place: Path, request: protocol.Request, seconds: float | None = None
    ) -> AsyncIterator[asyncio.StreamReader]:
        try:
            with address_of(place) as address:
                reader, writer = await asyncio.open_unix_connection(address, limit=protocol.MAX_LINE_BYTES)
            with closing(writer):
                async with asyncio.timeout(seconds):
                    writer.write(f"{key_of(place)}\n".encode() + protocol.line(request))
                    try:
                        yield reader
                    except asyncio.CancelledError:
                        writer.write(b"\n")
                        with suppress(OSError):  # the job must be gone before its folder is removed
                            await asyncio.wait_for(reader.read(), GRACE_SECONDS + 5)
                        raise
        except (OSError, asyncio.IncompleteReadError) as error:
            cause = f"The {self._name} stopped during a job. It may be short of memory"
            raise Interrupted(f"{cause}: see `docker compose logs {self._name}`.") from error

    async def _next(self, replies: asyncio.StreamReader) -> protocol.Reply:
        reply = protocol.REPLY.validate_json(await replies.readuntil())
        if isinstance(reply, Refused):
            raise AnthillError(f"The {self._name} refused a job: {reply.cause}.", "RUNNER_REFUSED", 503)
        return reply

    async def _outcome(self, replies: asyncio.StreamReader, started: Callable[[int], object]) -> Ran:
        while isinstance(reply := await self._next(replies), Started):
            started(reply.pid)
        assert isinstance(reply, Ended)
        stdout, stderr = await replies.readexactly(reply.stdout_bytes), await replies.readexactly(reply.stderr_bytes)
        return replace(reply.ran, stdout=stdout.decode(), stderr=stderr.decode())
