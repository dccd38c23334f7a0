"""Whatever goes wrong, the answer is a problem document."""

import socket
from http.client import HTTPResponse

import httpx2 as httpx
import pytest
from fastapi import Depends

from anthill.serving.app import create_app
from anthill.serving.problems import Problem

JSON = {"Content-Type": "application/json"}


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    found = Problem.model_validate_json(response.content)
    assert found.status == response.status_code
    return found


def test_an_unknown_path_and_a_wrong_method_are_named(stack):
    for path in ("/nothing", "/colonies/", "/%00é"):
        assert problem(stack.api.get(path)).error_code == "NOT_FOUND"
    refused = stack.api.patch("/colonies")
    assert (problem(refused).error_code, refused.headers["allow"]) == ("METHOD_NOT_ALLOWED", "GET, POST")


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        (b'{"task": ', JSON, "not JSON"),
        (b'{"task": "\xe9"}', JSON, "not JSON"),
        (b'{"task": "\\ud800"}', JSON, "not JSON"),
        (b'{"task": NaN}', JSON, "not JSON"),
        (b"[" * 100_000, JSON, "not JSON"),
        (b'{"task": "x"}', {"Content-Type": "application/x-www-form-urlencoded"}, "Content-Type: application/json"),
        (b'{"task": "x", "tusk": 1}', JSON, "tusk: Extra"),
        (b"", JSON, "body: Field required"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_body_is_named(stack, body, headers, cause):
    found = problem(stack.api.post("/suggest-team", content=body, headers=headers))
    assert (found.status, found.error_code) == (422, "INVALID_REQUEST") and cause in found.detail


def test_json_is_read_as_an_editor_saved_it(stack):
    saved = '\ufeff{\r\n"task": "Café \\ud83d\\udc1c"\r\n}'.encode()
    assert stack.api.post("/suggest-team", content=saved, headers=JSON).is_success


@pytest.mark.parametrize(
    ("framing", "start"),
    [(f"Content-Length: {2**40}", b"{"), ("Transfer-Encoding: chunked", b"%x\r\n" % 2**30 + b" " * (2**24 + 1))],
    ids=["announced", "unannounced"],
)
def test_a_body_past_the_limit_is_refused_before_its_end(stack, framing, start):
    head = f"POST /api/v1/colonies HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n{framing}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(stack.url).port), timeout=60) as connection:
        connection.sendall(head.encode() + start)
        answer = HTTPResponse(connection)
        answer.begin()
        found = problem(httpx.Response(answer.status, headers=answer.getheaders(), content=answer.read()))
    assert (found.status, found.error_code) == (413, "TOO_LARGE") and "16 MiB" in found.detail


async def test_an_unexpected_exception_is_answered_without_its_text():
    app = create_app("kernel", Depends(lambda: None))

    @app.get("/broken")
    async def broken():
        raise KeyError("a password")

    transport = httpx.ASGITransport(app, raise_app_exceptions=False)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
        found = problem(await client.get("/broken"))
    assert (found.status, found.error_code) == (500, "SERVICE_ERROR")
    assert "KeyError" in found.detail and "password" not in found.detail
