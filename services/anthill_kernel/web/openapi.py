"""The OpenAPI document: FastAPI's, with readable names and the errors that each route really gives."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.routing import iter_route_contexts

from anthill.serving.problems import MEDIA_TYPE, Problem
from anthill_kernel.web.body_limit import MAX_JSON_MIB

_ABOUT = """\
Give a colony a goal, a folder and a check command; get back a git branch on which the check passes.

Send a key, or the secret, as a bearer token or in `X-Life-Secret`. Errors are RFC 9457 problem documents. A list that
can grow takes `limit` and `offset`. Times are seconds since the epoch.
"""
_ERRORS = {
    "403": "The key is missing, wrong or revoked, or may not do this.",
    "404": "There is no such thing, or it is another owner's.",
    "409": "It cannot be done in the present state.",
    "413": f"The body is over its limit, which for JSON is {MAX_JSON_MIB} MiB.",
    "422": "A parameter or the body is not valid.",
    "5XX": "A service or a model server is down, or has failed.",
}
_TAGS = {"scene": "farm", "builds": "exams"}


def describe(app: FastAPI) -> None:
    app.openapi = cache(lambda: _document(app))  # type: ignore[method-assign]


def _document(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(title=app.title, version=version("anthill"), description=_ABOUT, routes=app.routes)
    for route in iter_route_contexts(app.routes):
        path = route.path_format or ""
        for method in map(str.lower, route.methods or ()):
            if operation := document["paths"].get(path, {}).get(method):
                words = [method, *_nouns(path)]
                operation["operationId"], operation["summary"] = "_".join(words), " ".join(words).capitalize()
                operation["tags"] = [_tag(route.endpoint.__module__)]
                operation["responses"] = _responses(method, path, operation)
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    schemas["Problem"] = Problem.model_json_schema()
    return document


def _nouns(path: str) -> list[str]:
    """From the path, so that an id is as stable as its route: /api/v1/colonies/{id}/source gives colony, source."""
    singular = re.sub(r"(ies|s)?/\{\w+\}", lambda end: "y" * (end[1] == "ies"), path.removeprefix("/api/v1"))
    return re.findall(r"[a-z0-9]+", singular)


def _tag(module: str) -> str:
    """The feature that a route belongs to, which is its folder within a layer. Every service has the other routes."""
    match module.split("."):
        case ["anthill_kernel", _, feature, *_]:
            return _TAGS.get(feature, feature)
    return "service"


def _responses(method: str, path: str, operation: dict[str, Any]) -> dict[str, Any]:
    """A route declares only those errors that do not follow from its form."""
    takes = operation.get("parameters") or operation.get("requestBody")
    possible = {
        "403": operation.get("security"),
        "404": takes,
        "409": method != "get" or "{colony_id}" in path,
        "413": operation.get("requestBody"),
        "422": takes,
        "5XX": True,
    }
    responses = operation["responses"] | {
        status: {"description": _ERRORS[status]} for status, given in possible.items() if given
    }
    problem = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
    return {status: problem | given if status >= "400" else given for status, given in sorted(responses.items())}
