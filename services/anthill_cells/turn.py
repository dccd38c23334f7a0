"""Runs one turn: calls the model, performs its actions, and returns the outcome, such as a candidate commit."""

from anthill.base.errors import Refusal, TransientError
from anthill.clients.tree import TreeClient
from anthill.contracts.turn.approvals import MustWait
from anthill.contracts.turn.turns import JsonFormat, Outcome, TextFormat
from anthill.store.turn_queue import Delivery
from anthill_cells.actions import find_action, perform
from anthill_cells.conversation import Conversation, NoReply
from anthill_cells.model import ModelClient, Reply
from anthill_cells.replies.edits import edited_files
from anthill_cells.replies.structured import read_json
from anthill_cells.replies.thinking import without_thinking


async def run_turn(delivery: Delivery, model: ModelClient, tree: TreeClient) -> Outcome:
    conversation = Conversation(delivery.spec, model)
    try:
        for step in conversation.steps_left():
            await delivery.fence()
            reply = await conversation.ask(step)
            if outcome := await _act_on(reply, delivery, conversation, tree):
                return conversation.end(outcome)
        outcome = Outcome(kind="unusable", detail="it used all its steps and made no edit")
    except Refusal as refusal:
        detail = "it was cut off by the token limit; be brief" if reply.cut_off else str(refusal)
        outcome = Outcome(kind="cut_off" if reply.cut_off else "unusable", detail=detail)
    except NoReply as failure:
        outcome = Outcome(kind=failure.kind, detail=str(failure))
    except MustWait as wait:
        outcome = Outcome(kind="waiting", detail=str(wait), ask=wait.ask)
    except TransientError as error:
        outcome = Outcome(kind="delayed", detail=str(error))
    return conversation.end(outcome)


async def _act_on(reply: Reply, delivery: Delivery, conversation: Conversation, tree: TreeClient) -> Outcome | None:
    """None if the reply asked for an action, whose result the model sees next."""
    spec, answer = delivery.spec, without_thinking(reply.text)
    if isinstance(spec.reply, JsonFormat):
        return Outcome(kind="answered", data=read_json(answer, spec.reply.json_schema))
    # Truncated JSON would be repaired, and the call sent with half of its arguments.
    if action := find_action(answer, json_calls="call" in spec.actions and not reply.cut_off):
        conversation.tell(await delivery.away(perform(action, spec.actions, tree, conversation.room)))
        return None
    if isinstance(spec.reply, TextFormat):
        return Outcome(kind="cut_off" if reply.cut_off else "answered", data=answer)
    files = await edited_files(answer, reply.cut_off, spec.reply.targets, tree.read)
    return Outcome(kind="answered", commit=await tree.propose(files))
