"""Asks for a reply in a quick turn's format, and acts on it."""

from dataclasses import replace
from typing import Any

from anthill.base.errors import Refusal
from anthill.base.text import clipped
from anthill.clients.tree import TreeClient
from anthill.contracts.turn.models import Message, estimate_prompt
from anthill.contracts.turn.turns import EditsFormat, JsonFormat, Outcome, Step
from anthill_cells.conversation import Conversation, Denied, NoReply
from anthill_cells.model import Reply
from anthill_cells.quick.actions import Request, find_action, perform
from anthill_cells.replies.edits import edited_files
from anthill_cells.replies.prefill import continued
from anthill_cells.replies.structured import read_json
from anthill_cells.replies.thinking import without_thinking


class Quick:
    def __init__(self, conversation: Conversation, tree: TreeClient) -> None:
        self._conversation = conversation
        self._spec = conversation.spec
        self._tree = tree

    def outcome(self) -> Outcome | None:
        if len(self._conversation.steps) < self._spec.max_steps:
            return None
        return Outcome(kind="unusable", detail="it used all its steps and made no edit")

    async def ask(self) -> Reply:
        if self._spec.given_reply is not None:
            return Reply(Message(role="assistant", content=self._spec.given_reply), cut_off=False)
        match self._spec.reply:
            case JsonFormat(json_schema=schema):
                return await self._under_schema(schema)
            case EditsFormat(prefill=prefill, stop=stops) if prefill:
                reply = await self._complete(Message(role="assistant", content=prefill), stop=stops)
                return replace(reply, message=Message(role="assistant", content=continued(prefill, reply.text, stops)))
            case _:
                return await self._complete()

    async def act(self, reply: Reply) -> Step | Outcome:
        said = Message(role="assistant", content=reply.text)
        try:
            result = await self._act_on(said, reply.cut_off)
        except Refusal as refusal:
            detail = "it was cut off by the token limit; be brief" if reply.cut_off else str(refusal)
            result = Outcome(kind="cut_off" if reply.cut_off else "unusable", detail=detail)
        return result.model_copy(update={"transcript": [said]}) if isinstance(result, Outcome) else result

    async def _act_on(self, said: Message, cut_off: bool) -> Step | Outcome:
        form, answer = self._spec.reply, without_thinking(said.content)
        if isinstance(form, JsonFormat):
            return Outcome(kind="answered", data=read_json(answer, form.json_schema))
        # Truncated JSON would be repaired, and the call sent with half of its arguments.
        if action := find_action(answer, json_calls="call" in self._spec.actions and not cut_off):
            return await self._perform(action, said)
        if not isinstance(form, EditsFormat):
            return Outcome(kind="cut_off" if cut_off else "answered", data=answer)
        files = await edited_files(answer, cut_off, form.targets, self._tree.read)
        return Outcome(kind="answered", commit=await self._tree.propose(files))

    async def _perform(self, action: Request, said: Message) -> Step:
        spec, conversation = self._spec, self._conversation
        room = spec.window - spec.max_reply_tokens - estimate_prompt([*self._messages(), said])
        try:
            result = await conversation.away(conversation.cleared(perform(action, spec.actions, self._tree, room)))
        except Denied as denial:
            result = str(denial)
        line = clipped(f"{action.action} {action.argument}", Step.LINE_CHARACTERS)
        return Step(messages=[said, Message(role="user", content=result)], commit=spec.commit, lines=[line])

    async def _under_schema(self, schema: dict[str, Any]) -> Reply:
        wanted = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        try:
            return await self._complete(response_format=wanted)
        except NoReply as failure:
            if failure.code != "MODEL_REFUSED":
                raise
        return await self._complete()  # the server may only have refused the schema

    async def _complete(self, *more: Message, **options: Any) -> Reply:
        spec = self._spec
        options |= {"max_tokens": spec.max_reply_tokens, "temperature": spec.temperature, "seed": spec.seed}
        return await self._conversation.complete([*self._messages(), *more], **options)

    def _messages(self) -> list[Message]:
        return [*self._spec.messages, *(message for step in self._conversation.steps for message in step.messages)]
