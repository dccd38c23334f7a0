"""The client for an OpenAI-compatible model server: discovery, token counting and chat completions."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

import aiohttp
import jmespath
import orjson

from anthill.base.chunks import Assembly, Json
from anthill.base.errors import AnthillError
from anthill_proxy.failures import CacheFull, ServerFault
from anthill_proxy.providers.address import Address
from anthill_proxy.providers.dialect import Thinking, translate
from anthill_proxy.providers.discovery import MODELS, Discovery, ServerInfo, is_count
from anthill_proxy.providers.events import EventParser, TooLong
from anthill_proxy.providers.faults import CONNECT_ERRORS, SERVER_ERRORS, Faults
from anthill_proxy.providers.keys import Redactor
from anthill_proxy.providers.replies import Progress, as_chunks, checked, decode, error_in
from anthill_proxy.providers.schema import GENERIC, Quirks, provider_at, providers

__all__ = ["Server", "ServerInfo"]

_PROBE_SECONDS = 10
_MAX_BODY_BYTES = 32 * 2**20
_MAX_ERROR_BYTES = 64 * 2**10
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=_PROBE_SECONDS)
_GATEWAY_TIMEOUTS = (504, 524)  # the model behind the gateway may have done the work
_SILENT_TOKENS = 8192  # how many an agent's model may write unseen in each ANTHILL_MODEL_TIMEOUT


class _ErrorInBody(Exception):
    """An error that came with status 200. Before any token, it is a refusal like any other."""


@dataclass(frozen=True)
class _Exchange:
    """What it takes to read a request's response."""

    response: aiohttp.ClientResponse
    redactor: Redactor
    agent: bool = False


class Server:
    def __init__(
        self,
        http: aiohttp.ClientSession,
        url: str | None,
        provider: str | None,
        key: Callable[[], str],
        first_token: float,
        idle: float,
        *,
        env: bool = True,
    ) -> None:
        """`env`: the server was configured by environment variables, so its error messages may name them."""
        if provider and provider not in providers():
            raise AnthillError(f"There is no provider called {provider!r}. Choose from {', '.join(providers())}.")
        if not (url := url or providers()[provider or GENERIC].url):
            unset = "OPENAI_BASE_URL is not set" if env else "A back end has no url"
            raise AnthillError(f"{unset}. Set it to your model server's /v1 address.")
        self._address = Address(url)
        by_host = provider_at(self._address.host)
        self.url = self._address.public
        self.label = f"The model server at {self.url}"
        self.paid = any(providers()[name].paid for name in (provider, by_host) if name)
        self._named = provider or by_host
        self.provider = self._named or GENERIC
        """"generic" until discovery recognises the server, unless it was named or its host is known."""
        self._http = http
        self._key = key
        self._first_token = first_token
        self._idle = idle
        self.faults = Faults(self.label, env=env)
        self._completions = self._address.of("{api}/chat/completions")
        self._cache_was_full = False

    async def discover(self, model: str | None) -> ServerInfo:
        try:
            server_info = await Discovery(self._probe).discover(self._named, model, crowded=self._cache_was_full)
        except SERVER_ERRORS as error:
            raise self.faults.explain(error) from None
        self.provider = server_info.provider
        return server_info

    def quirks(self, model: str) -> Quirks:
        return providers()[self.provider].quirks(model)

    async def count(self, body: Json, *, thinking: Thinking = True) -> int | None:
        """The prompt's exact tokens, or None if the server cannot tell just now."""
        entry = providers()[self.provider]
        if not entry.count or jmespath.search("messages[].content[] | [?type && type != 'text']", body):
            return None
        try:
            found: Any = translate(body, entry.quirks(body["model"]), self.label, thinking=thinking)
            for step in entry.count:
                found = jmespath.search(step.read, await self._probe(step.at, jmespath.search(step.send, found)))
                if found is None:
                    return None
        except (ServerFault, *SERVER_ERRORS):
            return None
        return int(found) if is_count(found) else None

    async def complete(
        self, body: Json, *, stream: bool, thinking: Thinking = True, agent: bool = False
    ) -> AsyncGenerator[Json]:
        """The server's chunks, or its one whole answer. Closing the generator closes the connection."""
        quirks = self.quirks(body["model"])
        request = translate(body, quirks, self.label, thinking=thinking)
        options = request.pop("stream_options", None)
        several = quirks.counts_each_choice and body.get("n") not in (None, 1)
        if stream or several or quirks.only_streams:
            options = options if isinstance(options, dict) else {}
            request |= {"stream": True, "stream_options": options | {"include_usage": True}}
        data = _encoded(request)
        headers, redactor = self._credentials()
        first_token, idle = self._first_token, self._idle
        if agent:  # some servers send nothing while the model thinks, or until a tool call is whole
            first_token *= max(1, body.get("max_tokens", 0) / _SILENT_TOKENS)
            idle = max(idle, first_token)
        deadline = asyncio.get_running_loop().time() + first_token
        began, progress = True, Progress(adds_usage=several)
        try:
            async with asyncio.timeout_at(deadline):
                response = await self._http.post(
                    self._completions, data=data, headers=headers, timeout=_TIMEOUT, allow_redirects=False
                )
            exchange = _Exchange(response, redactor, agent)
            try:
                if response.status >= 300:
                    began = response.status in _GATEWAY_TIMEOUTS
                    raise await self._refusal(exchange)
                async with aclosing(self._reply(exchange, progress, deadline, idle, stream=stream)) as parts:
                    async for part in parts:
                        yield part
            finally:
                response.release()  # which closes the connection, unless the reply was read to its end
        except ServerFault as fault:
            fault.began = began and (progress.has_written or not isinstance(fault.__cause__, _ErrorInBody))
            self._cache_was_full |= isinstance(fault, CacheFull)
            raise
        except SERVER_ERRORS as error:
            explained = self.faults.explain(error, mid_reply=progress.has_written and idle == self._idle)
            explained.began = began and not isinstance(error, CONNECT_ERRORS)
            raise explained from None  # aiohttp's errors can show the request's headers

    async def _reply(
        self, exchange: _Exchange, progress: Progress, deadline: float, idle: float, *, stream: bool
    ) -> AsyncGenerator[Json]:
        response = exchange.response
        if "text/event-stream" not in response.headers.get("Content-Type", ""):
            async with asyncio.timeout_at(deadline):
                whole = checked(self._parse(await _read(response), exchange))
            for part in as_chunks(whole) if stream else [whole]:
                yield part
            return
        parser, assembly = EventParser(), Assembly()
        size, done = 0, False
        while not done:
            async with asyncio.timeout_at(deadline):
                received = await response.content.readany()
            done = not received
            for event in parser.feed(received):
                if event == b"[DONE]":
                    done = True
                    break
                chunk = self._parse(event, exchange)
                wrote = progress.note(chunk)
                if stream:
                    yield chunk
                elif (size := size + len(event)) > _MAX_BODY_BYTES:
                    raise TooLong(_MAX_BODY_BYTES)
                else:
                    assembly.add(chunk)
                if wrote:  # timed from here, since a slow caller is not a silent server
                    deadline = asyncio.get_running_loop().time() + idle
        if not progress.is_complete:
            if exchange.agent and providers()[self.provider].ends_at_bad_call:
                raise self.faults.malformed_call("it ended its reply unfinished")
            raise self.faults.broken_off()
        if not stream:
            yield assembly.whole()

    def _parse(self, raw: bytes, exchange: _Exchange) -> Json:
        body = decode(raw)
        if error := error_in(body):
            code = error.get("code") if isinstance(error, dict) else None
            status = code if isinstance(code, int) and 400 <= code < 600 else 502
            raise self._fault(status, orjson.dumps({"error": error}), exchange) from _ErrorInBody
        return dict(exchange.redactor.reply(body, raw))

    async def _probe(self, at: str, send: Any = None) -> Any:
        """A page of JSON, or None if the server has no such page."""
        headers, redactor = self._credentials()
        headers |= {
            name: text.format(key=self._key()) for name, text in providers()[self.provider].survey_headers.items()
        }
        method, data = ("GET", None) if send is None else ("POST", _encoded(send))
        timeout = aiohttp.ClientTimeout(total=2 * _PROBE_SECONDS, sock_connect=_PROBE_SECONDS)
        async with self._http.request(
            method, self._address.of(at), data=data, headers=headers, timeout=timeout, allow_redirects=False
        ) as response:
            if response.status == 503 or (response.status in (401, 403) and at == MODELS):
                raise await self._refusal(_Exchange(response, redactor))
            raw = await _read(response) if response.status == 200 else b""
        return redactor.reply(decode(raw), raw) if raw.lstrip().startswith(b"{") else None

    def _credentials(self) -> tuple[dict[str, str], Redactor]:
        key = self._key()
        if not (key.isascii() and key.isprintable()):
            raise self.faults.bad_key()
        headers = {"Content-Type": "application/json", **self._address.authorization(key)}
        return headers, Redactor(key, *self._address.secrets)

    async def _refusal(self, exchange: _Exchange) -> ServerFault:
        body, response = b"", exchange.response
        async with asyncio.timeout(_PROBE_SECONDS):
            while len(body) < _MAX_ERROR_BYTES and (more := await response.content.read(_MAX_ERROR_BYTES)):
                body += more
        return self._fault(response.status, body, exchange)

    def _fault(self, status: int, body: bytes, exchange: _Exchange) -> ServerFault:
        own, generic = providers()[self.provider], providers()[GENERIC]
        # An agent's rules come first: such an error quotes the model's call, in which any other rule's words may be.
        rules = (own.agent_errors + generic.agent_errors) * exchange.agent + own.errors + generic.errors
        text = exchange.redactor.error(body[:_MAX_ERROR_BYTES].decode(errors="replace"))
        return self.faults.answered(status, text, exchange.response.headers, rules)


def _encoded(request: Json) -> bytes:
    try:
        return orjson.dumps(request)
    except TypeError as error:
        raise ServerFault(
            f"The request cannot be sent as JSON ({error}).", "Correct it.", "MODEL_REFUSED", 400
        ) from None


async def _read(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    while received := await response.content.readany():
        body += received
        if len(body) > _MAX_BODY_BYTES:
            raise TooLong(_MAX_BODY_BYTES)
    return bytes(body)
