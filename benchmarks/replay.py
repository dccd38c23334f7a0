"""A record-and-replay cache between the proxy and the model server, so a bench's arms share a slow model's replies.

python -m benchmarks.replay http://127.0.0.1:8080 FOLDER --port 8081

A chat completion with a seed is recorded once, under its exact request, and then replayed at once with its real usage.
So the ledger charges every arm in full, but times no longer compare. Keep one folder for each model file.
GET /replay says how much was shared, and how long the model took over it.
"""

import argparse
import asyncio
import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import aiohttp
from aiohttp import web

from anthill.base.files import write_private

_WRITTEN = re.compile(r'"completion_tokens":\s*(\d+)')
_CUT_OFF = re.compile(r'"finish_reason":\s*"length"')


class Replay:
    def __init__(self, upstream: str, folder: Path) -> None:
        self._upstream = upstream.rstrip("/").removesuffix("/v1")
        self._folder = folder
        self._locks = WeakValueDictionary[str, asyncio.Lock]()
        self._counts = Counter[str]()
        folder.mkdir(parents=True, exist_ok=True)

    def app(self) -> web.Application:
        app = web.Application(client_max_size=32 * 2**20)
        app.cleanup_ctx.append(self._session)
        app.add_routes([web.get("/replay", self._tally), web.route("*", "/{path:.*}", self._serve)])
        return app

    async def _session(self, _: web.Application) -> AsyncIterator[None]:
        connector = aiohttp.TCPConnector(force_close=True)  # llama-server drops idle connections without a word
        async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as self._http:
            yield

    async def _tally(self, _: web.Request) -> web.Response:
        return web.json_response(self._counts)

    async def _serve(self, request: web.Request) -> web.StreamResponse:
        asked = await request.json() if request.path.endswith("/chat/completions") else {}
        if asked.get("seed") is None:
            return await self._forward(request, None)
        limit = int(asked.get("max_tokens") or 2**31)
        key = hashlib.sha256(json.dumps(asked | {"max_tokens": None}, sort_keys=True).encode()).hexdigest()
        async with self._locks.setdefault(key, asyncio.Lock()):  # wait for an identical request in flight
            if (kept := self._find(key, limit)) is None:
                return await self._forward(request, self._folder / key / f"{limit}.json")
        self._counts.update(replayed=1, replayed_seconds=kept["seconds"])
        return web.Response(text=kept["reply"], content_type=kept["content_type"])

    def _find(self, key: str, limit: int) -> dict[str, Any] | None:
        """A reply that stopped by itself is the same under any limit that it fits."""
        for file in sorted((self._folder / key).glob("*.json")):
            kept: dict[str, Any] = json.loads(file.read_text())
            written = int(_WRITTEN.findall(kept["reply"])[-1])
            if int(file.stem) == limit or (written < limit and not _CUT_OFF.search(kept["reply"])):
                return kept
        return None

    async def _forward(self, request: web.Request, file: Path | None) -> web.StreamResponse:
        """If the caller disconnects, the upstream request is cancelled, and nothing is recorded."""
        headers = {name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers}
        began, reply, url = time.monotonic(), b"", self._upstream + request.raw_path
        try:
            answer = await self._http.request(request.method, url, data=await request.read(), headers=headers)
        except aiohttp.ClientError as error:
            return web.json_response({"error": {"message": f"{self._upstream} is down: {error}"}}, status=502)
        async with answer:
            response = web.StreamResponse(status=answer.status, headers={"Content-Type": answer.content_type})
            await response.prepare(request)
            while not answer.content.at_eof():
                reply += (part := await answer.content.readany())
                # Before the last part is passed on: a caller that has it disconnects, which cancels this.
                if file and answer.status == 200 and _is_whole(reply, answer):
                    self._record(file, await request.json(), reply, answer.content_type, time.monotonic() - began)
                    file = None
                await response.write(part)
        return response

    def _record(self, file: Path, asked: object, reply: bytes, content_type: str, seconds: float) -> None:
        kept = {"request": asked, "reply": reply.decode(), "content_type": content_type, "seconds": seconds}
        file.parent.mkdir(exist_ok=True)
        write_private(file, json.dumps(kept))
        self._counts.update(recorded=1, recorded_seconds=seconds)


def _is_whole(reply: bytes, answer: aiohttp.ClientResponse) -> bool:
    """A stream that broke off, or that ended in an error, has no usage."""
    ended = answer.content.at_eof() or reply.rstrip().endswith(b"\ndata: [DONE]")
    return ended and bool(_WRITTEN.search(reply.decode()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("upstream", help="the model server's address")
    parser.add_argument("folder", type=Path, help="where replies are kept")
    parser.add_argument("--port", type=int, default=8081)
    given = parser.parse_args()
    app = Replay(given.upstream, given.folder).app()
    web.run_app(app, host="127.0.0.1", port=given.port, handler_cancellation=True, access_log=None)


if __name__ == "__main__":
    main()
