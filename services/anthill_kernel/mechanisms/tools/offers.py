"""Lists in a turn's prompt the MCP tools that its caste may call."""

import re
from dataclasses import replace

from anthill.clients.tools import ToolsClient
from anthill.contracts.turn.models import Message, estimate_prompt, estimate_tokens
from anthill.contracts.turn.tools import Tool
from anthill.contracts.turn.turns import AgentFormat, EditsFormat, JsonFormat, TurnSpec
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompts import render
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.state.core import Task

MAX_OFFER_TOKENS = 600
"""For the list of tools in one prompt, and never more than a tenth of the window."""
_MOST_TRIED = 40


class Offers(Mechanism):
    def __init__(self, guardians: ToolsClient) -> None:
        self._guardians = guardians
        self._tools: list[Tool] = []

    async def prefetch(self, task: Task) -> None:
        self._tools = [tool for server in await self._guardians.servers() for tool in server.tools]

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        """A prefilled reply cannot be a tool call, so every other attempt drops its prefill and gets the tools."""
        spec, tools = brief.spec, [tool for tool in self._tools if brief.caste in tool.castes]
        if tools and isinstance(spec.reply, AgentFormat):
            return replace(brief, spec=_with_native_tools(spec, spec.reply, tools))
        is_prefilled = isinstance(spec.reply, EditsFormat) and spec.reply.prefill
        if (
            not tools
            or spec.max_steps < 2
            or isinstance(spec.reply, JsonFormat)
            or (is_prefilled and task.attempts % 2)
        ):
            return brief
        return replace(brief, spec=with_offer(spec, tools))


def with_offer(spec: TurnSpec, tools: list[Tool]) -> TurnSpec:
    """Unchanged if no tool fits, or if the reply would have to give up more than half of its room."""
    *earlier, last = spec.messages
    if not (offer := _offer(tools, last.content, min(MAX_OFFER_TOKENS, spec.window // 10))):
        return spec
    reply, content = spec.reply, last.content
    if isinstance(reply, EditsFormat):
        if reply.prefill.partition("\n")[2]:  # a signature, which a terse prompt does not show
            content += f"\n\nYour code begins:\n{reply.prefill}\n```"
        reply = EditsFormat(targets=reply.targets)
    messages = [*earlier, Message(role=last.role, content=f"{content}\n\n{offer}")]
    room = min(spec.max_reply_tokens, (spec.window - estimate_prompt(messages)) * 2 // 3)  # the rest is for results
    if 2 * room < spec.max_reply_tokens:
        return spec
    changes = {"messages": messages, "reply": reply, "actions": [*spec.actions, "call"], "max_reply_tokens": room}
    return spec.model_copy(update=changes)


def _with_native_tools(spec: TurnSpec, reply: AgentFormat, tools: list[Tool]) -> TurnSpec:
    room, offered = spec.window // 10, list[Tool]()
    for tool in _likeliest_first(tools, spec.messages[-1].content):
        if (cost := estimate_tokens(tool.model_dump_json(include={"name", "description", "input_schema"}))) <= room:
            room, offered = room - cost, [*offered, tool]
    reply = reply.model_copy(update={"mcp_tools": sorted(offered, key=lambda tool: tool.name)})
    return spec.model_copy(update={"reply": reply, "actions": [*spec.actions, "call"]})


def _offer(tools: list[Tool], prompt: str, room: int) -> str:
    offer, shown = "", list[Tool]()
    for tool in _likeliest_first(tools, prompt):
        if estimate_tokens(longer := render("prompts/calls.j2", tools=[*shown, tool]).strip()) <= room:
            offer, shown = longer, [*shown, tool]
    return offer


def _likeliest_first(tools: list[Tool], prompt: str) -> list[Tool]:
    """By the words that they share with the prompt."""
    wanted = _words(prompt)
    return sorted(tools, key=lambda tool: -len(wanted & _words(f"{tool.name} {tool.description}")))[:_MOST_TRIED]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{4,}", text.lower()))
