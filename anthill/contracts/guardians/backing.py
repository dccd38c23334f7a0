"""Backing services: the databases and other servers that a project's tests need beside them."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from anthill.base.wire import Wire

MAX_SERVICES = 8
NAME_PATTERN = r"\w[\w.-]{0,62}"

Kind = Literal["redis", "postgres", "command"]
Name = Annotated[str, StringConstraints(pattern=f"^{NAME_PATTERN}$")]
Port = Annotated[int, Field(ge=1024, le=65535)]


class BackingService(Wire):
    name: Name
    kind: Kind
    port: Port
    """Where it listens, on the job's own loopback."""
    command: str = ""
    """The shell command that starts one of the kind `command`."""
    user: Name = "postgres"
    password: str = ""
    database: Name = "postgres"

    def __str__(self) -> str:
        return f"{self.name} on port {self.port}"
