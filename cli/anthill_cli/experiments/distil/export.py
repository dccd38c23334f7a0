"""Finds the turns that are worth learning from, through the kernel's public routes."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.kernel.colonies import END_STATUSES
from anthill.contracts.turn.models import Message, as_chat
from anthill.contracts.turn.turns import AgentFormat, EditsFormat, JsonFormat, Outcome, Step, TurnSpec
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.distil.examples import Caste, Conversation, Example, Found, digest

Payload = dict[str, Any]

_NEUTRAL = 50
_PAGE = 200
_READ = (
    *("turn.opened", "turn.stepped", "turn.ended", "baseline.measured", "candidate.submitted", "merged"),
    *("council.called", "council.spoke", "council.measured", "crisis.began", "debate.opened", "policy.scored"),
)


def find_turns(kernel: Kernel, caste: Caste) -> list[Found]:
    logs = _logs(kernel, ("verified",) if caste == "coder" else END_STATUSES)
    return [found for log in logs for found in (log.merged_attempts() if caste == "coder" else log.speeches(caste))]


def find_conversations(kernel: Kernel) -> list[Conversation]:
    return [found for log in _logs(kernel, ("verified",)) for found in log.merged_conversations()]


def _logs(kernel: Kernel, wanted: tuple[str, ...]) -> Iterator["_Log"]:
    """Oldest first. An imported colony is left out, since nothing in it was checked here."""
    colonies = [one for one in _pages(kernel, "colonies") if one["status"] in wanted and not one["imported"]]
    return (_Log(kernel, one["colony_id"], one["task"]) for one in reversed(colonies))


def _pages(kernel: Kernel, *route: str, **query: Any) -> Iterator[Payload]:
    offset, total = 0, 1
    while offset < total:
        page = kernel.api("GET", *route, params=query | {"limit": _PAGE, "offset": offset}).json()
        yield from page["items"]
        offset, total = offset + _PAGE, page["total"]


class _Log:
    def __init__(self, kernel: Kernel, colony_id: str, goal: str) -> None:
        self._kernel, self._id, self._goal = kernel, colony_id, goal
        events = _pages(kernel, "colonies", colony_id, "timeline", type=list(_READ))
        self._events: dict[int, Payload] = {event["seq"]: event["payload"] for event in events}
        self._opened = self._by("turn.opened", "turn_id")
        self._build_marks = cache(self._find_build_marks)

    def merged_attempts(self) -> Iterator[Found]:
        for opened, ended in self._merged_turns():
            if opened.get("conversation"):
                continue
            spec, outcome = self._turn(ended)
            assert isinstance(spec.reply, EditsFormat)
            *steps, last = *self._said(ended, []), *outcome.transcript
            prefill = spec.reply.prefill if last.content.startswith(spec.reply.prefill) else ""
            # The fence that stopped the model is not in the record, and an adapter has to learn to write it.
            reply = (
                f"{last.content.rstrip(chr(10))}\n```" if prefill and last.content.count("```") == 1 else last.content
            )
            example = self._example(ended, spec, steps, reply, caste="coder", prefill=prefill, stop=spec.reply.stop)
            yield Found(example, self._build_marks())

    def merged_conversations(self) -> Iterator[Conversation]:
        """One whose work merged in parts is given once, up to the last part."""
        last = {opened["conversation"]: ended for opened, ended in self._merged_turns() if opened.get("conversation")}
        for ended in last.values():
            spec, _ = self._turn(ended)
            assert isinstance(spec.reply, AgentFormat)
            chat = as_chat(spec.messages, self._said(ended, spec.reply.earlier))
            end = max(at for at, message in enumerate(chat) if message.role == "assistant")
            messages = [message.as_sent() for message in chat[: end + 1]]
            yield Conversation(messages=messages, colony_id=self._id, turn_id=ended["turn_id"])

    def speeches(self, caste: Caste) -> Iterator[Found]:
        good = [one for one in self._all("council.measured") if one["regret_after"] < one["regret_before"]]
        if debates := self._by("debate.opened", "council_id"):
            good = [one for one in self._all("policy.scored") if one["score"] > _NEUTRAL]
        crises, heard = self._by("crisis.began", "crisis_id"), list(self._with_turn_end("council.spoke"))
        for council in (one["council_id"] for one in good):
            crisis = crises[debates[council]["crisis_id"]] if debates else None
            marks = frozenset([digest("crisis", crisis["name"].casefold())]) if crisis else self._build_marks()
            turns = [
                (spoke, ended, *self._turn(ended))
                for spoke, ended in heard
                if spoke["council_id"] == council and (spoke["role"] == "synthesizer") == (caste == "synthesizer")
            ]
            parts = {
                spoke["role"]: _split_prompt(spec.messages[-1].content, spoke["role"]) for spoke, _, spec, _ in turns
            }
            for spoke, ended, spec, outcome in (turn for turn in turns if turn[0]["usable"]):
                assert isinstance(spec.reply, JsonFormat)
                role, fields = spoke["role"], spec.reply.json_schema["properties"]
                if caste == "synthesizer":
                    choices = [action for action in fields["action"]["enum"] if action != outcome.data["action"]]
                else:
                    choices = [parts[role][0] + asked for other, (_, asked) in parts.items() if other != role and asked]
                # As it was parsed: what the model wrote may have needed repair.
                reply = json.dumps(
                    {name: outcome.data[name] for name in fields if name in outcome.data}, ensure_ascii=False
                )
                yield Found(self._example(ended, spec, [], reply, caste=caste, role=role, choices=choices), marks)

    def _merged_turns(self) -> Iterator[tuple[Payload, Payload]]:
        """The opening and the end of each attempt at code whose candidate merged."""
        merged = {name for event in self._all("merged") for name in event["candidate_ids"]}
        for submitted, ended in self._with_turn_end("candidate.submitted"):
            opened = self._opened[ended["turn_id"]]
            if submitted["candidate_id"] in merged and opened["purpose"] == "fix":
                yield opened, ended

    def _said(self, ended: Payload, earlier: list[str]) -> list[Message]:
        """The messages of those steps and then of the turn's own, without the replies that no later prompt had."""
        own = [step["body"] for step in self._all("turn.stepped") if step["turn_id"] == ended["turn_id"]]
        steps = (Step.model_validate_json(self._body(name)) for name in (*earlier, *own))
        return [message for step in steps for message in step.messages[step.unsent :]]

    def _find_build_marks(self) -> frozenset[str]:
        """A colony is one task, as its later prompts show its earlier work. So are colonies with a test in common."""
        marks = {digest("colony", self._id)}
        trees = [turn["commit"] for turn in self._opened.values()]
        for first_check in self._all("baseline.measured"):
            failing = CheckResult.model_validate_json(self._body(first_check["score"]["result"])).failing
            texts = {path: self._text(path, trees[0]) for path in {case.path for case in failing.values()} if path}
            marks.update(digest("goal", self._goal.casefold(), test) for test in failing or [""])
            marks.update(digest("tests", text) for text in texts.values() if text)
        return frozenset(marks)

    def _text(self, path: str, commit: str) -> str | None:
        try:
            file = self._kernel.api(
                "GET", "colonies", self._id, "workspace", "file", params={"path": path, "commit": commit}
            )
        except AnthillError as error:
            if error.code != "FILE_NOT_FOUND":  # a runner may report a place that is not in the tree
                raise
            return None
        text: str | None = file.json()["text"]
        return text

    def _example(self, ended: Payload, spec: TurnSpec, steps: list[Message], reply: str, **fields: Any) -> Example:
        return Example(
            messages=[*spec.messages, *steps, Message(role="assistant", content=reply)],
            colony_id=self._id,
            turn_id=ended["turn_id"],
            max_reply_tokens=spec.max_reply_tokens,
            **fields,
        )

    def _turn(self, ended: Payload) -> tuple[TurnSpec, Outcome]:
        spec = TurnSpec.model_validate_json(self._body(self._opened[ended["turn_id"]]["spec"]))
        return spec, Outcome.model_validate_json(self._body(ended["outcome"]))

    def _body(self, name: str) -> bytes:
        return self._kernel.api("GET", "colonies", self._id, "bodies", name).content

    def _with_turn_end(self, kind: str) -> Iterator[tuple[Payload, Payload]]:
        """Each event of that kind, with the end of the turn that it came from, which is logged just before it."""
        for seq, event in self._events.items():
            if event["type"] == kind and (before := self._events.get(seq - 1)) and before["type"] == "turn.ended":
                yield event, before

    def _all(self, kind: str) -> list[Payload]:
        return [event for event in self._events.values() if event["type"] == kind]

    def _by(self, kind: str, field: str) -> dict[str, Payload]:
        return {event[field]: event for event in self._all(kind)}


def _split_prompt(prompt: str, role: str) -> tuple[str, str]:
    """The part that every member gets, and the instruction for this role."""
    starts = [found.start() for found in re.finditer(rf"^You are the {role}\b", prompt, re.MULTILINE)]
    return (prompt[: starts[-1]], prompt[starts[-1] :]) if starts else (prompt, "")
