"""A route class that writes an audit row however the request ends, and the dependency that identifies the caller."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, Header, HTTPException, Request, Response, params
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException as StarletteHTTPException
from starlette.types import Message

from anthill.base.errors import AnthillError
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.tools import RECEIPT_KEY_HEADER
from anthill.serving.access import needs_grant_or_secret
from anthill_guardians.audit import Row, summarize
from anthill_guardians.callers import Caller

MAX_REQUEST_BYTES = 16 * 2**20


def identify_caller(secret: str) -> params.Depends:
    async def identify(grant: Annotated[Grant | None, needs_grant_or_secret(secret)], request: Request) -> None:
        request.state.caller = Caller(grant)

    return params.Depends(identify)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _record_start(request: Request) -> None:
    await _record(request, await request.body(), {"outcome": "begun"})


CallerDep = Annotated[Caller, Depends(_caller)]
ReceiptKey = Annotated[str | None, Header(alias=RECEIPT_KEY_HEADER, pattern=r"^[\w.:-]{1,100}$")]
AUDIT_START = [Depends(_record_start)]
"""For routes whose effects would outlast a crash of the guardians: writes a `begun` row first."""


class AuditedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def audited(request: Request) -> Response:
            outcome: dict[str, Any] = {"outcome": "failed", "error": "It was cut short; see the guardians' log."}
            body = bytearray()
            try:
                response = await handle(self._capturing_body(request, body) if self.body_field else request)
                outcome = _response_outcome(response)
                return response
            except AnthillError as error:
                outcome = _error_outcome(error.status, str(error))
                raise
            except RequestValidationError as error:
                outcome = _error_outcome(422, f"The request is not valid: {error.errors()[0]['msg']}")
                raise
            except StarletteHTTPException as error:
                outcome = _error_outcome(error.status_code, error.detail)
                raise
            finally:
                await asyncio.shield(_record(request, body, outcome))

        return audited

    def _capturing_body(self, request: Request, body: bytearray) -> Request:
        async def receive() -> Message:
            message = await request.receive()
            body.extend(message.get("body", b""))
            if len(body) > MAX_REQUEST_BYTES:
                body.clear()
                raise HTTPException(413, f"A request may have {MAX_REQUEST_BYTES // 2**20} MiB. Send less at a time.")
            return message

        return Request(request.scope, receive)


async def _record(request: Request, body: bytes | bytearray, outcome: dict[str, Any]) -> None:
    guardian, *_, operation = request.scope["route"].path.strip("/").split("/")
    who = getattr(request.state, "who", None) or await _who(request)
    params = {} if who["caller"] == "unknown" else summarize(_parsed(body))
    await request.app.state.audit.record(Row(guardian=guardian, operation=operation, params=params, **who, **outcome))


async def _who(request: Request) -> dict[str, Any]:
    """Identifies the caller from the headers if need be: an unreadable body ends a request before dependencies run."""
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


def _response_outcome(response: Response) -> dict[str, Any]:
    answer = _parsed(bytes(response.body))
    fields = answer if isinstance(answer, dict) else {}
    if response.status_code >= 400:
        return _error_outcome(response.status_code, str(fields.get("detail")))
    if fields.get("replayed"):
        return {"result_status": "replayed"}
    return {"result_status": fields.get("status", fields.get("status_code", fields.get("exit_code")))}


def _error_outcome(status: int, error: str) -> dict[str, Any]:
    return {"outcome": "refused" if status < 500 else "failed", "error": error}


def _parsed(content: bytes | bytearray) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(content)
    return None
