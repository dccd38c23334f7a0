"""Exception handlers that turn every error of a service into an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPMethod, HTTPStatus
from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match, Mount

from anthill.base.disks import is_out_of_space
from anthill.base.errors import AnthillError
from anthill.base.wire import Wire

MEDIA_TYPE = "application/problem+json"
_MOST_CAUSES = 10
_CODES = {404: "NOT_FOUND", 405: "METHOD_NOT_ALLOWED", 413: "TOO_LARGE"}


class Problem(Wire):
    """An error, as RFC 9457 has it."""

    type: str
    """Always `about:blank`."""
    title: str
    """The name of the status."""
    status: int
    detail: str
    """The cause and, where there is one, the fix. Its wording may change."""
    instance: str
    """The path that was asked for."""
    error_code: str
    """The kind of error, for programs."""


def problem_document(request: Request, error: AnthillError) -> dict[str, Any]:
    return Problem(
        type="about:blank",
        title=HTTPStatus(error.status).phrase,
        status=error.status,
        detail=str(error).encode(errors="replace").decode(),  # it may quote half of a surrogate pair
        instance=quote(request.scope["path"]),
        error_code=error.code,
    ).model_dump()


def answer_with_problems(app: FastAPI) -> None:
    def answer(request: Request, error: AnthillError, headers: Mapping[str, str] | None = None) -> JSONResponse:
        return JSONResponse(problem_document(request, error), error.status, headers, MEDIA_TYPE)

    @app.exception_handler(AnthillError)
    async def named(request: Request, error: AnthillError) -> JSONResponse:
        return answer(request, error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        return answer(request, AnthillError(_causes(error)))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        status, detail, headers = error.status_code, error.detail, error.headers
        if status == 404:
            detail = "There is no such route. /docs lists them."
        elif status == 405 and not isinstance(request.scope.get("route"), Mount):
            headers = {"Allow": _methods(app, request)}
            detail = f"This route takes {headers['Allow']}."
        return answer(request, AnthillError(detail, _CODES.get(status, "INVALID_REQUEST"), status), headers)

    @app.exception_handler(ClientDisconnect)
    async def hung_up(request: Request, error: ClientDisconnect) -> JSONResponse:
        return answer(request, AnthillError("The caller hung up.", "CANCELLED", 408))

    @app.exception_handler(OSError)
    async def full(request: Request, error: OSError) -> JSONResponse:
        """Not left to `unexpected`, which closes the connection: a caller who is still sending would get no answer."""
        if not is_out_of_space(error):
            raise error
        return answer(request, AnthillError(f"The disk of {app.title} is full. Free some.", "DISK_FULL", 507))

    @app.exception_handler(Exception)
    async def unexpected(request: Request, error: Exception) -> JSONResponse:
        """The server logs the exception afterwards. Its text stays there, since it can hold anything."""
        cause = f"{app.title} failed with {type(error).__name__}; see that service's log."
        return answer(request, AnthillError(cause, "SERVICE_ERROR", 500), {"Connection": "close"})


def _causes(error: RequestValidationError) -> str:
    causes = error.errors()[:_MOST_CAUSES]
    if isinstance(error.body, bytes):
        return "body: it must be JSON, sent with `Content-Type: application/json`"
    return "; ".join(f"{'.'.join(map(str, cause['loc'][1:]))[:200] or 'body'}: {cause['msg']}" for cause in causes)


def _methods(app: FastAPI, request: Request) -> str:
    """The methods of every route with this path. The router names only the first route's."""

    def serves(method: str) -> bool:
        scope = {"type": "http", "method": method, "path": request.scope["path"], "headers": []}
        return any(route.matches(scope)[0] is Match.FULL for route in app.routes)

    return ", ".join(filter(serves, HTTPMethod))
