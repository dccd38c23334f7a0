"""One turn: ask the model, carry out its actions, and hand in what it proposes."""

from typing import Any

from anthill.approvals import MustWait
from anthill.clients.proxy import ModelClient, Reply
from anthill.clients.tree import TreeClient
from anthill.errors import AnthillError, Refusal
from anthill.models import Message, estimate_prompt
from anthill.turn_queue import Delivery
from anthill.turns import JsonFormat, Outcome, OutcomeKind, TextFormat, TurnSpec
from anthill_cells.actions import find_action, perform
from anthill_cells.replies.edits import edited_files
from anthill_cells.replies.structured import read_json
from anthill_cells.replies.thinking import without_thinking

_PROXY_ERRORS: dict[str, OutcomeKind] = {
    "OVER_BUDGET": "over_budget",
    "OVERFLOW": "overflow",
    "MODEL_REFUSED": "model_refused",
    "MODEL_BILLING": "model_refused",
    "PRICE_UNKNOWN": "model_refused",
}


async def play_turn(delivery: Delivery, model: ModelClient, tree: TreeClient) -> Outcome:
    transcript, route = list(delivery.spec.transcript), list(delivery.spec.route)
    try:
        outcome = await _play(delivery, model, tree, transcript, route)
    except MustWait as wait:
        outcome = Outcome(kind="waiting", detail=str(wait), ask=wait.ask)
    return outcome.model_copy(update={"transcript": transcript, "route": list(dict.fromkeys(route))})


async def _play(
    delivery: Delivery, model: ModelClient, tree: TreeClient, transcript: list[Message], route: list[str]
) -> Outcome:
    spec = delivery.spec
    for step in range(len(transcript) // 2, spec.max_steps):
        await delivery.fence()
        try:  # after a wait, the transcript may end in the reply whose action was approved
            has_reply = len(transcript) % 2
            reply = Reply(transcript.pop().content, False) if has_reply else await _ask(model, spec, step, transcript)
        except AnthillError as error:
            return Outcome(kind=_PROXY_ERRORS.get(error.code, "model_down"), detail=str(error))
        route += reply.route
        transcript.append(Message(role="assistant", content=reply.text))
        try:
            answer = without_thinking(reply.text)
            if isinstance(spec.reply, JsonFormat):
                return Outcome(kind="answered", data=read_json(answer, spec.reply.json_schema))
            # JSON that was cut off is mended, and would be sent with half of its arguments.
            if action := find_action(answer, json_calls="call" in spec.actions and not reply.cut_off):
                room = spec.window - spec.max_reply_tokens - estimate_prompt(spec.messages + transcript)
                told = await delivery.away(perform(action, spec.actions, tree, room))
                transcript.append(Message(role="user", content=told))
                continue
            if isinstance(spec.reply, TextFormat):
                return Outcome(kind="cut_off" if reply.cut_off else "answered", data=answer)
            files = await edited_files(answer, reply.cut_off, spec.reply.targets, tree.read)
            return Outcome(kind="answered", commit=await tree.propose(files))
        except Refusal as refusal:
            detail = "it was cut off by the token limit; be brief" if reply.cut_off else str(refusal)
            return Outcome(kind="cut_off" if reply.cut_off else "unusable", detail=detail)
    return Outcome(kind="unusable", detail="it used all its steps and made no edit")


async def _ask(model: ModelClient, spec: TurnSpec, step: int, transcript: list[Message]) -> Reply:
    messages = spec.messages + transcript
    options: dict[str, Any] = {"max_tokens": spec.max_reply_tokens, "temperature": spec.temperature, "seed": spec.seed}
    if isinstance(spec.reply, JsonFormat):
        schema = {"name": "reply", "schema": spec.reply.json_schema}
        try:
            return await model.complete(
                step, messages, response_format={"type": "json_schema", "json_schema": schema}, **options
            )
        except AnthillError as error:
            if error.code != "MODEL_REFUSED":
                raise
        return await model.complete(step, messages, **options)  # the server may only have refused the schema
    if isinstance(spec.reply, TextFormat) or not (prefill := spec.reply.prefill):
        return await model.complete(step, messages, **options)
    reply = await model.complete(
        step, [*messages, Message(role="assistant", content=prefill)], stop=spec.reply.stop, **options
    )
    # Some servers repeat the prefill, some include the stop, and one that ignored both gives a whole block.
    written = reply.text.removeprefix(prefill)
    if written.count("```") > 1:
        return reply
    for stop in spec.reply.stop:
        written = written.partition(stop)[0]
    return Reply(prefill + written, reply.cut_off, reply.route)
