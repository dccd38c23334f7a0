"""Asks for an agent's next reply, with the room that the window allows, and makes a step of it."""

import asyncio
import json
import time

from anthill.clients.agent_tree import AgentTreeClient
from anthill.clients.tree import TreeClient
from anthill.contracts.guardians.trees import OpenRequest
from anthill.contracts.turn.models import Message, estimate_tokens
from anthill.contracts.turn.turns import AgentFormat, Outcome, Step
from anthill_cells.agent import limits
from anthill_cells.agent.acting import Actor
from anthill_cells.agent.context import Prompt, next_prompt, shrunk
from anthill_cells.agent.toolbox import Toolbox
from anthill_cells.conversation import Conversation, NoReply
from anthill_cells.model import Reply

_LEAST_ROOM = 512
_MARGIN = 64


class Agent:
    def __init__(self, conversation: Conversation, form: AgentFormat, tree: TreeClient, files: AgentTreeClient) -> None:
        self._conversation = conversation
        self._spec = spec = conversation.spec
        self._form = form
        self._files = files
        toolbox = Toolbox(spec.actions, form)
        self._actor = Actor(conversation, form, toolbox, tree, files)
        self._options = {"temperature": spec.temperature} | ({"tools": toolbox.schemas} if form.native else {})
        self._overhead = estimate_tokens(json.dumps(toolbox.schemas)) if form.native else 0
        system, *rest = spec.messages
        self._opening = [
            system if form.native else Message(role="system", content=system.content + toolbox.manual),
            *rest,
        ]
        self._prompt = Prompt([], 0)
        self._began = 0.0

    def outcome(self) -> Outcome | None:
        steps = self._conversation.steps
        if steps and steps[-1].submitted is not None:
            return Outcome(kind="answered", commit=steps[-1].commit, data=steps[-1].submitted, caveat=steps[-1].caveat)
        if ended := limits.limit_met(self._conversation.replies, self._spec.max_steps, self._form.max_seconds):
            return ended
        self._prompt = next_prompt(self._opening, steps, self._spec.window, self._overhead)
        if self._spec.window - self._prompt.tokens < _LEAST_ROOM:
            return Outcome(kind="stalled", detail="its conversation filled the model's window")
        return None

    async def ask(self) -> Reply:
        is_first, self._began = not self._began, time.monotonic()
        if not is_first:
            return await self._complete()
        # The files are checked out while the model writes.
        request = OpenRequest(commit=self._conversation.commit, offered=self._form.offered)
        return (await asyncio.gather(self._complete(), self._files.open(request)))[0]

    async def act(self, reply: Reply) -> Step:
        step = await self._conversation.away(self._actor.step(reply))
        measured = {
            "prompt_tokens": reply.prompt_tokens or self._prompt.tokens,
            "reply_tokens": reply.completion_tokens,
            "masked": self._prompt.masked,
            "thoughts_masked": self._prompt.thoughts_masked,
            "seconds": round(time.monotonic() - self._began, 3),
        }
        step = step.model_copy(update=measured)
        warning = limits.warning(step, self._conversation.replies, self._spec.max_steps)
        if warning and step.submitted is None:
            return step.model_copy(update={"messages": [*step.messages, Message(role="user", content=warning)]})
        return step

    async def _complete(self) -> Reply:
        spec, prompt, steps = self._spec, self._prompt, self._conversation.steps
        room = min(spec.window - prompt.tokens - _MARGIN, spec.max_reply_tokens)
        try:
            return await self._conversation.complete(
                prompt.messages, max_tokens=room, seed=spec.seed + len(steps), **self._options
            )
        except NoReply as failure:
            if failure.code == "MALFORMED_CALL":
                return Reply(Message(role="assistant", content=""), cut_off=False, problem=str(failure))
            self._prompt = shrunk(prompt, self._opening, steps, 0)
            if failure.code != "OVERFLOW" or self._prompt.messages == prompt.messages:
                raise
        return await self._complete()  # the estimate was too low
