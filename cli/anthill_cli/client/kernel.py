"""A synchronous HTTP client for the kernel, which retries while the kernel restarts."""

import time
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.base.files import require_within
from anthill.base.wire import Wire
from anthill.clients.problems import raise_problem
from anthill.contracts.guardians.workspaces import MAX_SOURCE_BYTES
from anthill.contracts.kernel import colonies as api
from anthill.contracts.scenarios.life import Initialized, InitRequest, State
from anthill.contracts.turn.terms import ADDRESS_CHANGED, ColonyServers
from anthill_cli.embedded.home import Address

if TYPE_CHECKING:
    from anthill.contracts.kernel.checks import ProjectCheckRequest
    from anthill.contracts.kernel.exams import ExamRequest

_RESTART_SECONDS = 120


class Kernel:
    def __init__(self, url: str, secret: str) -> None:
        self._url = url
        self.farm_link = Address(url=url, secret=secret).farm_link
        self._retry_seconds = 0  # a kernel that has never answered is not restarting
        self._http = httpx.Client(
            base_url=url,
            headers={"X-Life-Secret": secret},
            timeout=httpx.Timeout(300, connect=5),
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def create(
        self, request: api.ColonyRequest, source: Path | bytes | None, documents: Mapping[str, bytes] = {}
    ) -> str:
        """One request, so that the colony is created whole or not at all, however this process ends."""
        created = self._upload("/api/v1/colonies/upload", "colony", request, source, documents)
        return api.ColonySummary.model_validate_json(created).colony_id

    def check(self, request: "ProjectCheckRequest", source: Path | None) -> bytes:
        """Runs a project's first check, and returns a `ProjectCheck`. The sandbox bounds the wait."""
        return self._upload("/api/v1/checks", "request", request, source, {})

    def start(self, colony_id: str) -> None:
        """It is no error if the colony has started already."""
        try:
            self._send("POST", colony_id, "start")
        except AnthillError as error:
            if error.code != "INVALID_TRANSITION":
                raise

    def stop(self, colony_id: str) -> None:
        self._send("POST", colony_id, "stop")

    def view(self, colony_id: str) -> api.ColonyView:
        return api.ColonyView.model_validate_json(self._send("GET", colony_id).content)

    def result(self, colony_id: str) -> api.ColonyResult:
        return api.ColonyResult.model_validate_json(self._send("GET", colony_id, "results").content)

    def bundle(self, colony_id: str) -> bytes:
        return self._send("GET", colony_id, "results", "bundle").content

    def patch(self, colony_id: str, since: str = "origin") -> bytes:
        return self._send("GET", colony_id, "results", "patch", params={"since": since}).content

    def examine(self, colony_id: str, exam: "ExamRequest") -> bytes:
        """Runs hidden tests, and returns an `ExamResult`. The sandbox bounds the wait."""
        return self._send("POST", colony_id, "exams", json=exam.model_dump(), timeout=None).content

    def events(self, colony_id: str, after: int) -> Iterator[str]:
        """Yields events until the connection ends, which it also does when the kernel restarts."""
        response = self._send("GET", colony_id, "events", headers={"Last-Event-ID": str(after)}, stream=True)
        try:
            with suppress(httpx.TransportError):
                for message in httpx.EventSource(response):
                    if message.data:
                        yield message.data
                        if message.event == "servers.awaited":
                            self._require_servers(colony_id)
        finally:
            response.close()

    def init(self, request: InitRequest) -> Initialized:
        return Initialized.model_validate_json(self._request("POST", "/init", json=request.model_dump()).content)

    def models(self) -> bytes:
        return self._request("GET", "/api/v1/models").content

    def set_key(self, backend: str, key: str) -> None:
        self._request("PUT", f"/api/v1/backends/{quote(backend, safe='')}/key", json={"key": key})

    def life(self) -> State:
        return State.model_validate_json(self._request("GET", "/state").content)

    def costs(self, colony_id: str | None, limit: int) -> bytes:
        """A `CostReport`, unparsed so that other commands need not import it."""
        query = {"limit": str(limit)} | ({} if colony_id is None else {"colony_id": colony_id})
        return self._request("GET", "/api/v1/costs", params=query).content

    def api(self, method: str, *parts: str, **options: Any) -> httpx.Response:
        """Any route under /api/v1. Each part stays one segment. With `stream=True`, the caller closes the response."""
        return self._request(method, "/".join(["/api/v1", *(quote(part, safe="") for part in parts)]), **options)

    def _upload(
        self, path: str, name: str, request: Wire, source: Path | bytes | None, documents: Mapping[str, bytes]
    ) -> bytes:
        if isinstance(source, Path):
            require_within("The project, packed,", source.stat().st_size, MAX_SOURCE_BYTES)
        self._request("GET", "/health")  # once it has answered, an upload that a restart interrupts is retried
        with source.open("rb") if isinstance(source, Path) else nullcontext(source) as content:
            form: list[tuple[str, Any]] = [(name, (None, request.model_dump_json(exclude_unset=True)))]
            form += [("source", content)] if content else []
            form += [("document", named) for named in documents.items()]
            idempotent, no_timeout = {"Idempotency-Key": token_hex()}, httpx.Timeout(None, connect=5)
            return self._request("POST", path, files=form, headers=idempotent, timeout=no_timeout).content

    def _require_servers(self, colony_id: str) -> None:
        """The logged wait may be over. If it is not, fail: it could last for ever, and keep a stack up."""
        if change := ColonyServers.model_validate_json(self._send("GET", colony_id, "servers").content).change:
            raise AnthillError(change.detail, ADDRESS_CHANGED, 409)

    def _send(self, method: str, *parts: str, **options: Any) -> httpx.Response:
        path = "/".join(["/api/v1/colonies", *(quote(part, safe="") for part in parts if part)])
        return self._request(method, path, **options)

    def _request(self, method: str, path: str, stream: bool = False, **options: Any) -> httpx.Response:
        deadline = time.monotonic() + self._retry_seconds
        while True:
            try:
                response = self._http.send(self._http.build_request(method, path, **options), stream=stream)
                if response.status_code in (502, 504) and "json" not in response.headers.get("content-type", ""):
                    response.close()
                    raise httpx.ConnectError("a gateway in front of it cannot reach it")
            except httpx.TransportError as error:
                if time.monotonic() < deadline:
                    time.sleep(0.25)
                    continue
                cause = f"The kernel at {self._url} is unreachable ({error})."
                raise AnthillError(
                    f"{cause} Start it with `anthill up`, or correct ANTHILL_URL.", "SERVICE_DOWN"
                ) from None
            self._retry_seconds = _RESTART_SECONDS
            if not response.is_success:
                response.read()
                raise_problem(response)
            return response
