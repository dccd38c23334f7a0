"""Runs one turn, in either mode: ask the model, act on its reply, record the step, until there is an outcome."""

from typing import Protocol

from anthill.base.errors import AnthillError, TransientError
from anthill.clients.agent_tree import AgentTreeClient
from anthill.clients.tree import TreeClient
from anthill.contracts.turn.approvals import MustWait
from anthill.contracts.turn.turns import AgentFormat, Outcome, Step
from anthill.store.turn_queue import Delivery, Fenced
from anthill_cells.agent.mode import Agent
from anthill_cells.conversation import Conversation, NoReply
from anthill_cells.model import ModelClient, Reply
from anthill_cells.quick.mode import Quick


class Mode(Protocol):
    def outcome(self) -> Outcome | None:
        """Whether the steps so far end the turn."""

    async def ask(self) -> Reply: ...

    async def act(self, reply: Reply) -> Step | Outcome: ...


async def run_turn(delivery: Delivery, model: ModelClient, tree: TreeClient, files: AgentTreeClient) -> Outcome:
    conversation, form = Conversation(delivery, model), delivery.spec.reply
    mode = Agent(conversation, form, tree, files) if isinstance(form, AgentFormat) else Quick(conversation, tree)
    try:
        outcome = await _loop(conversation, mode)
    except NoReply as failure:
        outcome = Outcome(kind=failure.kind, detail=str(failure))
    except MustWait as wait:
        outcome = Outcome(kind="waiting", detail=str(wait), ask=wait.ask)
    except TransientError as error:
        outcome = Outcome(kind="delayed", detail=str(error))
    except AnthillError as error:
        if error.code == "FENCED":
            raise Fenced from error
        raise
    return conversation.end(outcome)


async def _loop(conversation: Conversation, mode: Mode) -> Outcome:
    await conversation.resume()
    while not (outcome := mode.outcome()):
        if conversation.must_pause:
            return Outcome(kind="paused")
        result = await mode.act(await mode.ask())
        if isinstance(result, Outcome):
            return result
        await conversation.record(result)
    return outcome
