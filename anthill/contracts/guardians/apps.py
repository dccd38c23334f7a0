"""Requests and responses of wiseoldant (services) and nurse (HTTP)."""

from typing import Annotated, Any, Literal

from pydantic import Field, RootModel, StringConstraints

from anthill.base.wire import Wire
from anthill.contracts.guardians.workspaces import NestPath

ServiceName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,63}$")]
_HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}$")]
_HeaderValue = Annotated[str, StringConstraints(strip_whitespace=True, max_length=8000, pattern=r"^[ -~]*$")]


class NamedService(Wire):
    name: ServiceName


class ServiceRequest(NamedService):
    cmd: str = Field(min_length=1, max_length=4000, pattern=r"^[^\x00]*$")
    """A shell command that answers HTTP on $PORT."""
    port: int | None = Field(None, ge=3000, le=9998)
    """By default, a free one."""
    cwd: NestPath | None = None
    """A folder in the caller's workspace."""
    description: str = Field("", max_length=500)
    timeout: float = Field(30, gt=0, le=300)
    """Seconds that it has to answer its first request."""


class ServiceStarted(NamedService):
    status: Literal["started", "already_running"]
    pid: int | None
    port: int
    external_path: str
    url: str


class ServiceStopped(NamedService):
    status: Literal["stopped", "not_running"]


class ServiceView(NamedService):
    cmd: str
    running: bool
    pid: int | None
    port: int
    description: str
    external_path: str
    url: str
    colony_id: str | None
    cell_id: str | None
    """The ant that owns it; null for the operator."""
    started_at: float
    """When it was first started."""
    restarts: int


class ServiceViews(RootModel[list[ServiceView]]):
    pass


class RunningApp(NamedService):
    ant_id: str | None
    """The ant that owns it; null for the operator."""
    status: Literal["running", "restarting"]
    url: str
    """Where a browser opens it: on an origin of its own."""


class RunningApps(Wire):
    items: list[RunningApp]


class ServiceLog(NamedService):
    status: Literal["ok", "not_found"]
    lines: list[str]


class FetchRequest(Wire):
    url: str = Field(max_length=8000)
    headers: dict[_HeaderName, _HeaderValue] | None = Field(None, max_length=50)
    json_body: Any = None


class Fetched(Wire):
    status_code: int
    headers: dict[str, str]
    body: str
    truncated: bool = False
    """Whether the body went on past NURSE_MAX_RESPONSE."""
