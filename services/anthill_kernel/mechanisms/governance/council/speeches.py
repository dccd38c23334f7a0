"""Builds a council member's prompt to fit the window, and parses the reply."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any, get_args

from anthill.contracts.kernel.society import Role
from anthill.contracts.turn.models import Message, estimate_prompt
from anthill.contracts.turn.turns import JsonFormat, Outcome, TurnSpec
from anthill.events.governance import CouncilSpoke
from anthill_kernel.engine.prompts import render
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.mechanisms.governance.council.charter import Charter
from anthill_kernel.state.core import ColonyState
from anthill_kernel.state.councils import CouncilsState, Session

ROLES: tuple[Role, ...] = get_args(Role)
PURPOSE = "council"
_REPLY_TOKENS = 120
_SPEECH_CHARACTERS = 300
_RECORDS_SHOWN = 3
SCALES = (1, 0.5, 0.25, 0.1, 0.02)
"""Factors by which a prompt's parts are shortened, tried in turn until it fits the window."""


def _next_role(session: Session) -> Role:
    return ROLES[len(session.speeches)]


def brief_for(session: Session, minutes: CouncilsState, state: ColonyState, charter: Charter) -> Brief:
    assert state.model, "the model is found before the first round"
    role, window = _next_role(session), state.model.window
    deciding = role == "synthesizer"
    for messages in _prompts_longest_first(session, minutes, state, charter):
        if estimate_prompt(messages) + _REPLY_TOKENS <= window:
            break
    fields: dict[str, Any] = {"action": {"type": "string", "enum": session.actions}} if deciding else {}
    fields["reason" if deciding else "say"] = {"type": "string", "minLength": 1}
    seed = state.id if state.request.seed is None else state.request.seed
    spec = TurnSpec(
        messages=messages,
        reply=JsonFormat(json_schema={"type": "object", "properties": fields, "required": list(fields)}),
        commit=charter.commit(),
        max_reply_tokens=_REPLY_TOKENS,
        window=window,
        temperature=0 if deciding else 0.7,
        seed=zlib.crc32(f"{seed} {session.council_id} {role}".encode()) >> 1,
    )
    return Brief(PURPOSE, spec, caste="synthesizer" if deciding else "council", aside=True)


def parse_speech(session: Session, outcome: Outcome) -> CouncilSpoke:
    spoke = partial(CouncilSpoke, council_id=session.council_id, role=_next_role(session))
    if outcome.kind != "answered":
        return spoke(usable=False, text=one_line(outcome.detail or outcome.kind))
    text = one_line(outcome.data["reason" if _next_role(session) == "synthesizer" else "say"])
    return spoke(usable=bool(text), text=text or "it said nothing")


def one_line(text: str, most: int = _SPEECH_CHARACTERS) -> str:
    """One printable line, so that a speaker cannot pose as another in the next prompt, or control a terminal."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return line if len(line) <= most else f"{line[: max(most - 3, 0)]}..."


def _prompts_longest_first(
    session: Session, minutes: CouncilsState, state: ColonyState, charter: Charter
) -> Iterator[list[Message]]:
    conflict = minutes.conflicts.get(session.conflict_id or "")
    for scale in SCALES:
        prompt = render(
            charter.template,
            clip=lambda text, most, scale=scale: one_line(text, int(most * scale)),
            goal=state.request.task,
            title=state.tasks[session.task_id].title,
            session=session,
            conflict=conflict.text if conflict else "",
            record=minutes.measured[-_RECORDS_SHOWN:],
            meanings=charter.meanings,
            role=_next_role(session),
        )
        yield [Message(role="system", content=charter.system), Message(role="user", content=prompt.strip())]
