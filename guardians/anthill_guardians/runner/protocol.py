"""The runner's socket protocol: a line with its key, one request, and the replies, each a line of JSON.

`Ended` is followed by the job's raw output, since JSON could make that six times as large. Any further byte from the
guardians cancels the job, and closing the connection kills it.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from anthill.base.wire import Wire
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.sandbox.isolation import Job, Limits, Service
from anthill_guardians.sandbox.process import Ran

MAX_LINE_BYTES = 4 * 2**20


class Hello(Wire):
    kind: Literal["hello"] = "hello"


class Run(Wire):
    kind: Literal["run"] = "run"
    job: Job
    limits: Limits


class Serve(Wire):
    kind: Literal["serve"] = "serve"
    service: Service
    root: Path
    limits: Limits


class About(Wire):
    kind: Literal["about"] = "about"
    isolation: str
    toolchain: Toolchain


class Started(Wire):
    kind: Literal["started"] = "started"
    pid: int


class Ended(Wire):
    kind: Literal["ended"] = "ended"
    ran: Ran
    stdout_bytes: int
    stderr_bytes: int


class Refused(Wire):
    kind: Literal["refused"] = "refused"
    cause: str


Request = Hello | Run | Serve
Reply = About | Started | Ended | Refused
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="kind")])
REPLY: TypeAdapter[Reply] = TypeAdapter(Annotated[Reply, Field(discriminator="kind")])


def line(message: Request | Reply) -> bytes:
    return message.model_dump_json().encode() + b"\n"
