"""A metering relay between every system and llama-server. It counts tokens and time, and enforces the same limits."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp import web

_WRITTEN = re.compile(rb'"completion_tokens":\s*(\d+)')
_CUT_OFF = re.compile(rb'"finish_reason":\s*"length"')


@dataclass
class Call:
    sent: float
    prompt: int
    written: int = 0
    cut_off: bool = False


@dataclass(eq=False)
class Meter:
    """What one run has used."""

    calls: list[Call] = field(default_factory=list)
    model_seconds: float = 0
    """Its share of the server's time. Each moment is split evenly among the calls that the server has."""
    asking_seconds: float = 0
    """Wall-clock time with any call open, whether at the server or waiting here."""
    refusal: str | None = None
    outage: str | None = None

    @property
    def tokens(self) -> int:
        return sum(call.prompt + call.written for call in self.calls)


class Relay:
    """`/NAME/...` is the server's `/...`, charged to `meters[NAME]`."""

    def __init__(self, upstream: str, max_tokens: int, max_reply: int, pause: Path | None = None) -> None:
        self.meters: dict[str, Meter] = {}
        self._upstream = upstream.rstrip("/").removesuffix("/v1")
        self._max_tokens, self._max_reply, self._pause = max_tokens, max_reply, pause
        self._asking, self._served = Counter[Meter](), Counter[Meter]()
        self._charged_until = time.monotonic()

    def app(self) -> web.Application:
        app = web.Application()
        app.cleanup_ctx.append(self._session)
        app.add_routes(
            [web.post("/{name}/v1/chat/completions", self._chat), web.route("*", "/{name}/{path:.*}", self._ask)]
        )
        return app

    async def unpaused(self) -> None:
        while self._pause and self._pause.exists():  # noqa: ASYNC110 (a file has no event to wait for)
            await asyncio.sleep(0.5)

    async def _session(self, _: web.Application) -> AsyncIterator[None]:
        connector = aiohttp.TCPConnector(force_close=True)  # llama-server drops idle connections without a word
        async with aiohttp.ClientSession(self._upstream, connector=connector, timeout=aiohttp.ClientTimeout()) as http:
            async with http.get("/props") as answer:
                props = await answer.json()
            self.window: int = props["default_generation_settings"]["n_ctx"]
            self._http, self._slots = http, asyncio.Semaphore(props["total_slots"])
            yield

    async def _ask(self, request: web.Request) -> web.Response:
        """Forwards the routes that generate no tokens, and refuses the rest."""
        if (path := request.match_info["path"]) not in ("props", "v1/models", "apply-template", "tokenize"):
            raise web.HTTPNotFound
        with self._open(self._asking, self.meters.get(request.match_info["name"], Meter())):
            async with self._http.request(request.method, f"/{path}", data=await request.read()) as answer:
                return web.Response(status=answer.status, body=await answer.read(), content_type=answer.content_type)

    async def _chat(self, request: web.Request) -> web.StreamResponse:
        meter, asked = self.meters[request.match_info["name"]], await request.json()
        with self._open(self._asking, meter):
            try:
                prompt = await self._count(asked)
                async with self._slots:
                    await self.unpaused()
                    if prompt >= self.window or meter.tokens + prompt >= self._max_tokens:
                        meter.refusal = "window" if prompt >= self.window else "tokens"
                        return web.json_response({"error": {"message": f"Out of {meter.refusal}."}}, status=400)
                    meter.calls.append(call := Call(time.time(), prompt))
                    limit = min(asked.get("max_tokens") or self._max_reply, self._max_reply)
                    with self._open(self._served, meter):
                        return await self._forward(request, asked | {"max_tokens": limit}, call)
            except ConnectionResetError:  # the caller's side
                raise web.HTTPBadRequest from None
            except aiohttp.ClientError as error:
                meter.outage = f"{self._upstream} failed: {error}"
                raise web.HTTPBadGateway from None

    async def _count(self, asked: dict[str, Any]) -> int:
        """Counts the prompt before the call, since a cancelled call gets no count from the server."""
        async with self._http.post("/apply-template", json=asked, raise_for_status=True) as answer:
            text = {"content": (await answer.json())["prompt"], "add_special": True}
        async with self._http.post("/tokenize", json=text, raise_for_status=True) as answer:
            return len((await answer.json())["tokens"])

    async def _forward(self, request: web.Request, asked: dict[str, Any], call: Call) -> web.StreamResponse:
        async with self._http.post("/v1/chat/completions", json=asked, raise_for_status=True) as answer:
            response, reply = web.StreamResponse(headers={"Content-Type": answer.content_type}), b""
            await response.prepare(request)
            async for part in answer.content.iter_any():
                reply += part
                usage = _WRITTEN.search(reply)
                call.written = int(usage[1]) if usage else reply.count(b'"content":"')  # a stream's chunk is a token
                call.cut_off = bool(_CUT_OFF.search(reply))
                await response.write(part)
        return response

    @contextmanager
    def _open(self, calls: Counter[Meter], meter: Meter) -> Iterator[None]:
        self._charge()
        calls[meter] += 1
        try:
            yield
        finally:
            self._charge()
            calls[meter] -= 1

    def _charge(self) -> None:
        passed = time.monotonic() - self._charged_until
        self._charged_until += passed
        for meter in +self._asking:
            meter.asking_seconds += passed
        for meter, calls in (+self._served).items():
            meter.model_seconds += passed * calls / self._served.total()
