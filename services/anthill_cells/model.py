"""A turn's calls to the model: through the proxy, with OpenAI's SDK."""

import asyncio
import hashlib
import importlib
import os
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import httpx2 as httpx
import orjson

from anthill.base.chunks import Assembly, Json
from anthill.clients.http import TurnClient
from anthill.clients.problems import error_from, raise_problem
from anthill.contracts.turn.models import Message

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_UNFINISHED = ("length", "model_length", "max_tokens", "content_filter")
_ID_CHARACTERS = 9  # Mistral's templates take no other length


@dataclass(frozen=True)
class Reply:
    message: Message
    cut_off: bool
    route: tuple[str, ...] = ()
    prompt_tokens: int = 0
    """This and `completion_tokens` are the server's counts, or 0 if it gave none."""
    completion_tokens: int = 0
    problem: str = ""
    """Why the server gave no message: it could not parse the model's call."""

    @property
    def text(self) -> str:
        return self.message.content


class ModelClient(TurnClient):
    """One turn's access to the model."""

    async def complete(self, step: int | str, messages: list[Message], **options: Any) -> Reply:
        """Asking for the same step again gives the recorded reply, at no cost."""
        if not _import_sdk.cache_info().currsize:
            await load_sdk()
        body = {"messages": [message.as_sent() for message in messages], **options}
        content = orjson.dumps(body | {"stream": True, "stream_options": {"include_usage": True}})
        answer = await self._retrying(partial(self._stream, quote(str(step), safe=":"), content))
        return _as_reply(answer)

    async def _stream(self, step: str, content: bytes) -> Json:
        import openai

        assembly = Assembly()
        try:
            # Not `chat.completions.create`, which checks each message against its types, at every step.
            async with await _sdk_client(self._http, self._url).post(
                "/chat/completions",
                content=content,
                options={"headers": self._headers | {"Idempotency-Key": step, "Content-Type": "application/json"}},
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[Json],
            ) as chunks:
                async for chunk in chunks:
                    assembly.add(chunk)
        except openai.APIConnectionError as error:
            raise httpx.TransportError(str(error)) from error
        except openai.APIStatusError as error:
            raise_problem(error.response)
        except openai.APIError as error:  # it came after the status had been sent
            problem: Any = error.body
            raise error_from(problem["message"], problem["code"], problem["status"]) from None
        answer = assembly.whole()
        if not any(choice.get("finish_reason") for choice in answer["choices"]):
            raise httpx.TransportError("The proxy broke off its reply.")
        return answer


async def load_sdk() -> None:
    """Imports the SDK in a thread, since that takes long enough to hold up a start, or other turns."""
    await asyncio.to_thread(_import_sdk)


@cache
def _import_sdk() -> None:
    _unset_sdk_variables()
    importlib.import_module("openai")


@lru_cache(maxsize=1)
def _sdk_client(http: httpx.AsyncClient, url: str) -> "AsyncOpenAI":
    from openai import AsyncOpenAI

    _unset_sdk_variables()
    # Each request brings its turn's token.
    return AsyncOpenAI(api_key="none", base_url=f"{url}/v1", http_client=http, timeout=http.timeout, max_retries=0)


def _unset_sdk_variables() -> None:
    """They are meant for the proxy, and no argument keeps the SDK from reading all of them."""
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        os.environ.pop(name, None)


def _as_reply(answer: Json) -> Reply:
    """A call that has no id of its own gets one from the reply's, which is the same when the reply is replayed."""
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    fields = {key: value for key, value in choice["message"].items() if key != "role" and value not in (None, [])}
    content, calls = fields.pop("content", ""), fields.pop("tool_calls", [])
    ids = set[str]()
    for number, call in enumerate(calls):
        if not (isinstance(given := call.get("id"), str) and given) or given in ids:
            call["id"] = hashlib.sha256(f"{answer['id']}:{number}".encode()).hexdigest()[:_ID_CHARACTERS]
        ids.add(call["id"])
        call["type"] = call.get("type") or "function"
    return Reply(
        Message(role="assistant", content=content, tool_calls=calls, provider_fields=fields),
        cut_off=choice["finish_reason"] in _UNFINISHED,
        route=tuple(answer.get("route", ())),
        prompt_tokens=usage.get("prompt_tokens", 0),
        completion_tokens=usage.get("completion_tokens", 0),
    )
