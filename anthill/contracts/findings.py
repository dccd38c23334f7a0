"""The response of a service's /diagnostics route, which `anthill diag` prints."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from anthill.base.passwords import hide_url_passwords
from anthill.base.wire import Wire

_Shown = Annotated[str, AfterValidator(hide_url_passwords)]


class Finding(Wire):
    name: str
    status: Literal["ok", "warning", "fault"]
    """A fault stops work, or endangers it. A warning only limits what can be done."""
    detail: _Shown
    fix: _Shown = ""
    """What to do about it. Every warning and fault has one."""


class Findings(Wire):
    findings: list[Finding]
