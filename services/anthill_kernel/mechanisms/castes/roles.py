"""Applies a caste's prompt, temperature, tools and limits to every turn. The proxy applies its tier."""

from dataclasses import replace

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import AUTO, Caste
from anthill.contracts.turn.models import Message, estimate_prompt
from anthill.contracts.turn.turns import TurnSpec
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompts import default_system_prompt, describe_tools
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.engine.services import Services
from anthill_kernel.engine.teams import form_team
from anthill_kernel.state.core import Task

_SHORTEST_REPLY = 64


class Roles(Mechanism):
    def __init__(self, colony: AnyColony, services: Services) -> None:
        self._colony = colony
        self._file = services.castes
        self._prompts = services.prompts
        self._hosts = services.settings.nurse_allowlist

    async def attend(self) -> None:
        """Forms the team if it is missing, as after a crash, or if it was chosen for a goal with no check."""
        await self._prompts.load()
        castes, request = self._colony.folds.castes, self._colony.state.request
        is_due = castes.team is None or (castes.got_check and request.team == AUTO)
        if is_due and (team := form_team(self._file, request)):
            await self._colony.record(team.model_copy(update={"ants": len(self._colony.state.ants)}), cause=1)

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        """If the turn's caste is not on the team, as for the first tests with no tester, the coder takes it."""
        name = brief.caste if self._colony.folds.castes.includes(brief.caste) else "coder"
        spec = apply_caste(self._prompts.caste(name), brief.spec, self._hosts)
        if model := self._colony.state.request.model:
            spec = spec.model_copy(update={"model": model})
        return replace(brief, caste=name, spec=spec)


def apply_caste(caste: Caste, spec: TurnSpec, hosts: list[str]) -> TurnSpec:
    tools = [action for action in spec.actions if action in (*caste.tools, "write")]  # edits are no tool of a caste
    steps = min(spec.max_steps, caste.max_steps or spec.max_steps)
    offered = tools if steps > 1 else []  # a tool's result needs a further step to be read in
    messages = _with_prompt(spec.messages, caste.prompt)
    if (
        offered != spec.actions
        and (offer := describe_tools(spec.actions, hosts))
        and messages[-1].content.endswith(offer)
    ):
        narrowed = (messages[-1].content.removesuffix(offer) + describe_tools(offered, hosts)).rstrip()
        messages = [*messages[:-1], Message(role=messages[-1].role, content=narrowed)]
    sampling = spec.temperature if caste.temperature is None else caste.temperature
    return spec.model_copy(
        update={
            "messages": messages,
            "actions": tools,
            "temperature": sampling if spec.temperature else spec.temperature,
            "max_steps": steps,
            "max_reply_tokens": min(_reply_limit(spec, messages), caste.max_reply_tokens or spec.max_reply_tokens),
        }
    )


def _with_prompt(messages: list[Message], prompt: str | None) -> list[Message]:
    """Replaces the stock system prompt. A system message that is specific to the turn follows it."""
    if prompt is None or prompt == default_system_prompt():
        return messages
    own = [
        message.content
        for message in messages
        if message.role == "system" and message.content != default_system_prompt()
    ]
    rest = [message for message in messages if message.role != "system"]
    return [Message(role="system", content="\n\n".join([prompt, *own])), *rest]


def _reply_limit(spec: TurnSpec, messages: list[Message]) -> int:
    """The reply's token limit, lowered if the prompt has grown and the window has no room for both."""
    if messages == spec.messages:
        return spec.max_reply_tokens
    room = spec.window - estimate_prompt(messages)
    if room < min(_SHORTEST_REPLY, spec.max_reply_tokens):
        cause = f"A caste's prompt leaves no room for a reply in the model's window of {spec.window:,} tokens."
        raise AnthillError(f"{cause} Shorten it, or serve the model with a larger window.", "OVERFLOW")
    return min(spec.max_reply_tokens, room)
