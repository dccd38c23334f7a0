"""The connection test for one back end: whether it answers, what it serves, and optionally whether a model replies."""

import asyncio
import time
import uuid

from anthill.base.errors import AnthillError
from anthill.contracts.findings import Finding
from anthill.contracts.kernel.backends import ConnectionReport, ConnectionRequest
from anthill_proxy.attempts import Attempts, ModelCall
from anthill_proxy.chat import Chat, text_of
from anthill_proxy.diagnostics import answers, as_finding, examine_model, failing
from anthill_proxy.failures import ServerFault
from anthill_proxy.model_list import probe
from anthill_proxy.providers.server import ServerInfo
from anthill_proxy.routing.backend import Backend
from anthill_proxy.routing.models_file import ModelEntry
from anthill_proxy.routing.registry import Place, Registry

_MAX_MODELS = 1000
_QUESTION = {"messages": [{"role": "user", "content": "Reply with the one word: ready"}], "max_tokens": 16}
_REPLY_SECONDS = 60
_SHOWN_CHARACTERS = 200


async def try_connection(
    registry: Registry, attempts: Attempts, backend: Backend, request: ConnectionRequest
) -> ConnectionReport:
    if not backend.enabled:
        return _report([failing("model server", "It is a paid service, and is off. Nothing was sent.", "Enable it.")])
    place = _place(registry, backend, request.model)
    try:
        server_info = await probe(registry, place)
    except ServerFault as fault:
        found = as_finding("model server", fault)
        if fault.code == "MODEL_UNREACHABLE" and backend.is_on_this_machine:
            found = failing(found.name, found.detail, f"{found.fix} In Compose, your machine is host.docker.internal.")
        return _report([found])
    findings, reply = [answers(backend)], None
    if place.served_as or server_info.only_model:
        findings += examine_model(place, server_info)
        if request.complete:
            finding, reply = await _complete(registry, attempts, place)
            findings.append(finding)
    elif not server_info.models:
        findings.append(failing("model", "It lists no models.", "Check that its url ends in /v1, or load a model."))
    elif request.complete:
        findings.append(failing("reply", f"It offers {server_info.offer}.", "Name the model to ask."))
    return _report(findings, server_info, reply)


def _place(registry: Registry, backend: Backend, model: str | None) -> Place:
    """Prefers a place that the registry has, since that knows the model's price."""
    in_tiers = [tier.model for tier in registry.tiers.values()]
    for name in in_tiers if model is None else registry.places:
        for place in registry.places[name]:
            if place.backend is backend and model in (None, registry.name_of(place)):
                return place
    return Place(f"{model}@{backend.name}", backend, model, ModelEntry())


async def _complete(registry: Registry, attempts: Attempts, place: Place) -> tuple[Finding, str | None]:
    """Asks this back end for one short completion, with no retry or failover."""
    model_call, started = ModelCall(registry, Chat(_QUESTION), None, f"chatcmpl-{uuid.uuid4().hex}"), time.monotonic()
    try:
        answer = await asyncio.wait_for(attempts.make(model_call, place, "connection test"), _REPLY_SECONDS)
    except TimeoutError:
        return failing("reply", f"None came in {_REPLY_SECONDS} s.", "It may be busy or loading. Try again."), None
    except ServerFault as fault:
        return as_finding("reply", fault), None
    except AnthillError as error:
        return failing("reply", str(error), "The proxy sent nothing. See to that limit, and try again."), None
    place.backend.breaker.succeeded()
    found = Finding(name="reply", status="ok", detail=f"It replied in {time.monotonic() - started:.2f} s.")
    return found, text_of(answer["choices"][0]["message"].get("content"))[:_SHOWN_CHARACTERS]


def _report(
    findings: list[Finding], server_info: ServerInfo | None = None, reply: str | None = None
) -> ConnectionReport:
    return ConnectionReport(
        ok=all(finding.status != "fault" for finding in findings),
        findings=findings,
        provider=server_info.provider if server_info else None,
        models=server_info.models[:_MAX_MODELS] if server_info else [],
        reply=reply,
    )
