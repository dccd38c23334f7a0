"""Routes that leave a row in the audit log, however they end, and the caller that the row names."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request, Response, params
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException as Unreadable
from starlette.types import Message

from anthill.base.errors import AnthillError
from anthill.contracts.turn.grants import Grant
from anthill.serving.access import needs_grant_or_secret
from anthill_guardians.audit import Row, summarize
from anthill_guardians.callers import Caller

MAX_REQUEST_BYTES = 16 * 2**20


def identifies(secret: str) -> params.Depends:
    async def identify(grant: Annotated[Grant | None, needs_grant_or_secret(secret)], request: Request) -> None:
        request.state.caller = Caller(grant)

    return params.Depends(identify)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _announce(request: Request) -> None:
    await _record(request, await request.body(), {"outcome": "begun"})


Calling = Annotated[Caller, Depends(_caller)]
ANNOUNCED = [Depends(_announce)]
"""For routes whose effects would outlast the guardians' death: they leave a row beforehand too."""


class AuditedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def audited(request: Request) -> Response:
            ending: dict[str, Any] = {"outcome": "failed", "error": "It was cut short; see the guardians' log."}
            body = bytearray()
            try:
                response = await handle(self._copying(request, body) if self.body_field else request)
                ending = _answered(response)
                return response
            except AnthillError as error:
                ending = _ended(error.status, str(error))
                raise
            except RequestValidationError as error:
                ending = _ended(422, f"The request is not valid: {error.errors()[0]['msg']}")
                raise
            except Unreadable as error:
                ending = _ended(error.status_code, error.detail)
                raise
            finally:
                await asyncio.shield(_record(request, body, ending))

        return audited

    def _copying(self, request: Request, body: bytearray) -> Request:
        async def receive() -> Message:
            message = await request.receive()
            body.extend(message.get("body", b""))
            if len(body) > MAX_REQUEST_BYTES:
                body.clear()
                raise HTTPException(413, f"A request may have {MAX_REQUEST_BYTES // 2**20} MiB. Send less at a time.")
            return message

        return Request(request.scope, receive)


async def _record(request: Request, body: bytes | bytearray, ending: dict[str, Any]) -> None:
    guardian, *_, operation = request.scope["route"].path.strip("/").split("/")
    who = getattr(request.state, "who", None) or await _who(request)
    params = {} if who["caller"] == "unknown" else summarize(_parsed(body))
    await request.app.state.audit.record(Row(guardian=guardian, operation=operation, params=params, **who, **ending))


async def _who(request: Request) -> dict[str, Any]:
    """From the headers, since a body that cannot be read ends a request before its dependencies run."""
    if isinstance(caller := getattr(request.state, "caller", None), Caller):
        grant = caller.grant  # its token may have expired since
    else:
        bearer = await HTTPBearer(auto_error=False)(request)
        try:
            grant = await request.app.state.find_grant(request.headers.get("x-life-secret"), bearer)
        except AnthillError:
            return {"caller": "unknown"}
    if grant is None:
        return {"caller": "operator"}
    return {"caller": "ant", "colony_id": grant.colony_id, "cell_id": grant.ant_id, "turn_id": grant.turn_id}


def _answered(response: Response) -> dict[str, Any]:
    answer = _parsed(bytes(response.body))
    fields = answer if isinstance(answer, dict) else {}
    if response.status_code >= 400:
        return _ended(response.status_code, str(fields.get("detail")))
    if fields.get("replayed"):
        return {"result_status": "replayed"}
    return {"result_status": fields.get("status", fields.get("status_code", fields.get("exit_code")))}


def _ended(status: int, error: str) -> dict[str, Any]:
    return {"outcome": "refused" if status < 500 else "failed", "error": error}


def _parsed(content: bytes | bytearray) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    return None
