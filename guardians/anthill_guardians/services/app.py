"""One service that an ant started: its process, its Unix socket and its log."""

import asyncio
from contextlib import suppress

from anthill.base.errors import AnthillError
from anthill_guardians.nests.access import NestAccess
from anthill_guardians.sandbox.isolation import Service
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.sandbox import Sandbox
from anthill_guardians.services.app_socket import AppSocket
from anthill_guardians.services.registry import Record

MAX_LINES = 500
_MAX_LINE = 2000
_POLL_SECONDS = 0.05


class ServiceFailed(AnthillError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "SERVICE_FAILED", 422)


class App:
    def __init__(self, record: Record, sandbox: Sandbox, access: NestAccess) -> None:
        self.record = record
        self.name = record.request.name
        self.path = f"/svc/{self.name}/"
        self.socket = AppSocket(sandbox.socket_path(self.name), record.port)
        self.pid: int | None = None
        self._sandbox = sandbox
        self._access = access
        self._process: asyncio.Task[Ran] | None = None
        self._answered = False

    @property
    def running(self) -> bool:
        return self._answered and self._process is not None and not self._process.done()

    async def start(self) -> None:
        """Returns once the port answers. Otherwise it raises, and no process is left."""
        request, port = self.record.request, self.record.port
        await self._sandbox.executor.ensure_reachable(wait=False)  # a runner outage must not use up the timeout
        launch = await self._access.launch(self.record.owner, request.cmd, request.cwd)
        service = Service(
            launch.command,
            port,
            self._sandbox.socket_path(self.name),
            self._sandbox.log(self.name),
            launch.variables | {"PORT": str(port), "PYTHONUNBUFFERED": "1"},
            launch.readable,
            launch.writable,
            launch.measured,
        )
        self._answered = False
        self._process = asyncio.create_task(self._sandbox.serve(service, self._started))
        polling = asyncio.create_task(self._wait_for_port())
        try:
            await asyncio.wait([self._process, polling], timeout=request.timeout, return_when=asyncio.FIRST_COMPLETED)
            if not polling.done():  # the runner may have gone meanwhile
                await self._sandbox.executor.ensure_reachable(wait=False)
            if self._process.done():
                raise ServiceFailed(f"{self.name} {await self.ended()} before it answered on port {port}.")
            if not polling.done():
                cause = f"{self.name} did not answer HTTP on port {port} within {request.timeout:g} s."
                raise ServiceFailed(f"{cause} Make it listen on $PORT, or give it a longer timeout.")
            polling.result()
            self._answered = True
        finally:
            polling.cancel()
            if not self._answered:
                await self.stop()

    async def ended(self) -> str:
        """Waits for the process, and says how it ended."""
        assert self._process
        ran = await asyncio.shield(self._process)
        ending = f"passed the {ran.limit} limit" if ran.limit else f"exited with code {ran.exit_code}"
        return f"{ending} ({ran.stderr})" if ran.stderr else ending  # from the sandbox; the service writes to its log

    async def stop(self) -> None:
        self._answered = False
        if self._process:
            if not self._process.cancelling():  # a second cancellation would cut its grace short
                self._process.cancel()
            await asyncio.wait([self._process])
        self.pid = None

    async def log(self, count: int) -> list[str]:
        content = b""
        with suppress(FileNotFoundError):
            content = await asyncio.to_thread(self._sandbox.log(self.name).read_bytes)
        text = self._access.nests.of(self.record.owner).to_shown_paths(content.decode(errors="replace"))
        return [line[:_MAX_LINE] for line in text.splitlines()[-min(count, MAX_LINES) :]]

    def erase(self) -> None:
        for file in (self._sandbox.log(self.name), self._sandbox.socket_path(self.name)):
            file.unlink(missing_ok=True)

    def _started(self, pid: int) -> None:
        self.pid = pid

    async def _wait_for_port(self) -> None:
        while not await self.socket.answers():  # noqa: ASYNC110 (there is no event to wait for)
            await asyncio.sleep(_POLL_SECONDS)
