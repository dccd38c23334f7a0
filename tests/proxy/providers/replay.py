"""A model server on loopback that plays back what it is given."""

import asyncio
import json
from dataclasses import dataclass, field

import pytest
from aiohttp import web

from anthill_proxy.failures import ServerFault
from anthill_proxy.providers.server import Server

KEY = "sk-test-4f9a/0c77e1d2"
USAGE = {"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11}
CUT = object()
"""In a stream, drops the connection."""


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


class Stream:
    """A dict is sent as an event, text as it is, and a number is a pause. The last part may repeat for ever."""

    def __init__(self, *parts, then_for_ever=None):
        self.parts = parts
        self.then_for_ever = then_for_ever


def ask(model="m", **fields):
    return {"model": model, "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 50} | fields


def whole(content="Hi", finish_reason="stop", usage=USAGE, **message):
    message = {"role": "assistant", "content": content} | message
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return {"id": "c1", "object": "chat.completion", "choices": [choice], "usage": usage}


def chunk(finish_reason=None, index=0, **delta):
    choice = {"index": index, "delta": delta, "finish_reason": finish_reason}
    return {"id": "c1", "object": "chat.completion.chunk", "choices": [choice]}


def error(status, message, headers=None, **more):
    return Answer({"error": {"message": message} | more}, status, headers or {})


def listing(*names, **each):
    return {"object": "list", "data": [{"id": name} | each for name in names]}


async def call(server, body=None, *, stream=False, **options):
    parts = [part async for part in server.complete(body or ask(), stream=stream, **options)]
    if stream:
        return parts
    (answer,) = parts
    return answer


async def failure(server, body=None, **options):
    with pytest.raises(ServerFault) as raised:
        await call(server, body, **options)
    return raised.value


class Replay:
    def __init__(self, http):
        self.http = http
        self.root = None
        self.pages = {}
        """What each path answers, but for completions."""
        self.reply = whole()
        """Or a function of the request's body."""
        self.requests = []
        self.posted = []
        self.hung_up = asyncio.Event()

    @property
    def sent(self):
        return self.posted[-1]

    def server(self, provider=None, path="/v1", key=KEY, first_token=30, idle=30, **options):
        return Server(self.http, self.root + path, provider, lambda: key, first_token, idle, **options)

    async def discovered(self, model=None):
        server = self.server()
        return server, await server.discover(model)

    async def handle(self, request):
        self.requests.append(request)
        if request.method == "POST":
            self.posted.append(await request.json())
        answer = self.pages.get(request.path, Answer("404 page not found", 404))
        if request.path.endswith("/chat/completions"):
            answer = self.reply(self.sent) if callable(self.reply) else self.reply
        if isinstance(answer, Stream):
            return await self._stream(request, answer)
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        text = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
        return web.Response(text=text, status=answer.status, headers=answer.headers, content_type="application/json")

    async def _stream(self, request, stream):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        try:
            for part in stream.parts:
                await _play(request, response, part)
            while stream.then_for_ever is not None:
                await _play(request, response, stream.then_for_ever)
                await asyncio.sleep(0.01)
        except (asyncio.CancelledError, ConnectionError):
            self.hung_up.set()
        return response


async def _play(request, response, part):
    if part is CUT:
        request.transport.close()
    elif isinstance(part, int | float):
        await asyncio.sleep(part)
    else:
        text = part if isinstance(part, str | bytes) else f"data: {json.dumps(part)}\n\n"
        await response.write(text if isinstance(text, bytes) else text.encode())
