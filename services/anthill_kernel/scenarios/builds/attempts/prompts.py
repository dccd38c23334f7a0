"""Builds the prompt for an attempt, from the task and the policy's choice, to fit the model's context window."""

import zlib
from dataclasses import replace

from anthill.base.errors import AnthillError
from anthill.contracts.turn.models import Message, ModelInfo, estimate_prompt, estimate_tokens
from anthill.contracts.turn.turns import EditsFormat, JsonFormat, Target, TurnSpec
from anthill.source.splice import indent_of
from anthill_kernel.engine.prompts import conversation, fence_for, render
from anthill_kernel.engine.scenario import Note
from anthill_kernel.scenarios.builds.attempts import plans, policy
from anthill_kernel.scenarios.builds.attempts.context import TaskContext
from anthill_kernel.scenarios.builds.attempts.failure_text import ShownFailure, show_failures
from anthill_kernel.scenarios.builds.attempts.policy import Attempt
from anthill_kernel.scenarios.builds.attempts.stubs import signature_only
from anthill_kernel.scenarios.builds.locate.codebase import Unit
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.packing import Excerpt, pack
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

_MIN_REPLY, _MAX_REPLY = 256, 8192
_NEW_CODE_TOKENS = 1024
_STEPS = 4
_TERSE_SYSTEM = "Write correct code."
_HOSTS_SHOWN = 10


class PromptBuilder:
    def __init__(self, colony: BuildColony, hosts: list[str]) -> None:
        """`hosts` are those that ants may fetch from."""
        self._colony = colony
        self._hosts = hosts
        self._goal = colony.state.request.task

    @property
    def model(self) -> ModelInfo:
        assert self._colony.state.model, "the model is found before the first round"
        return self._colony.state.model

    def fix_turn(self, task: Task, attempt: Attempt, context: TaskContext, notes: list[Note]) -> TurnSpec:
        """Shows the failures and the code that they point to, and asks for a change."""
        failures, new_file = context.failures, context.missing_file(self._goal)
        suspect = None if new_file else context.suspect(attempt)
        variables = {
            "goal": self._goal,
            "step": task.title if task.planned else "",
            "failures": self.shown(failures),
            "feedback": "" if attempt.blind else self._colony.work.efforts[task.id].feedback,
            "notes": [note.text.strip() for note in notes],
            "new_file": new_file,
            "explore": attempt.explore,
            "hosts": self._hosts[:_HOSTS_SHOWN],
        }
        overhead = estimate_prompt(
            conversation("fix", **variables, excerpts=[], ask="replace", name="", prefilled=False)
        )
        budget = min(policy.CONTEXT_TOKENS * (4 if attempt.explore else 1), (self.model.window - overhead) // 2)
        excerpts = pack(_with_surroundings(suspect) if suspect else context.ranked, budget, near_line=context.line)
        first = excerpts[0].units[0] if excerpts and excerpts[0].units else None
        targets = [*([Target(path=new_file)] if new_file else []), *map(target_of, excerpts)]
        reply, ask = EditsFormat(targets=targets), "fix"
        if excerpts and not (excerpts[0].whole or (first and first.file.language)):
            ask = "replace"  # the model sees part of a definition, or of a file that has none
        elif first and not first.file.language:
            ask = "whole"
        elif suspect:
            ask = "write" if attempt.from_scratch or failures[0].is_unwritten else "rewrite"
            reply = self.prefilled(targets, suspect)
            if attempt.from_scratch:
                excerpts = [replace(excerpts[0], code=excerpts[0].code.replace(suspect.text, signature_only(suspect)))]
        elif targets and not attempt.explore:
            reply = self.prefilled(targets)
        name = first.name if first and first.definition.kind == "function" and not failures[0].case.unloaded else ""
        messages = conversation(
            "fix", **variables, excerpts=excerpts, ask=ask, name=name, prefilled=bool(reply.prefill)
        )
        is_stub = suspect and suspect.file.language == "python" and failures[0].is_unwritten
        can_be_terse = is_stub and reply.prefill and not task.planned and all(failure.test for failure in failures)
        if suspect and can_be_terse and not attempt.explore and not _has_nested_fence(messages):
            is_alone = excerpts[0].code.strip() == suspect.text.strip()
            terse = render("prompts/write.j2", **variables, excerpts=[] if is_alone else excerpts).strip()
            messages = [Message(role="system", content=_TERSE_SYSTEM), Message(role="user", content=terse)]
        rewrite_tokens = 2 * sum(unit.tokens for excerpt in excerpts[:1] for unit in excerpt.units[:3])
        is_small = name and not new_file and (suspect or not all(failure.is_unwritten for failure in failures))
        reply_tokens = rewrite_tokens if is_small else max(rewrite_tokens, _NEW_CODE_TOKENS)
        return self.turn_spec(task, attempt, context.commit, messages, reply, reply_tokens)

    def plan_turn(self, task: Task, attempt: Attempt, context: TaskContext) -> TurnSpec:
        """Asks for the task to be split into steps."""
        files: dict[str, list[str]] = {}
        for unit in context.ranked[:30]:
            files.setdefault(unit.path, []).extend([unit.name] if unit.definition.kind == "function" else [])
        tests = [failure.case.id for failure in context.failures[:10]]
        messages = conversation(
            "plan", goal=self._goal, files=files, tests=tests, failures=self.shown(context.failures)
        )
        return self.turn_spec(task, attempt, context.commit, messages, JsonFormat(json_schema=plans.SCHEMA), 400)

    def shown(self, failures: list[Evidence]) -> list[ShownFailure]:
        return show_failures(failures, self._colony.work.commands[0], self.model.window)

    def prefilled(self, targets: list[Target], suspect: Unit | None = None) -> EditsFormat:
        """Prefills the reply, if the server supports it. That leaves the model little to get wrong."""
        if not self.model.prefill or targets[0].path.endswith(".md"):  # its own fences would stop the reply
            return EditsFormat(targets=targets)
        prefill, stop = fence_for(targets[0].path), ["\n```"]
        if suspect and suspect.file.language == "python":
            indent = indent_of(suspect.file.lines[suspect.definition.start])
            # No trailing newline: tokenizers join it to the next line's indentation, so a bare one ends the function.
            prefill += indent + suspect.definition.header
            stop += [f"\n{indent}def ", "\nclass ", "\n#", "\nassert ", "\nprint("]
            body = "\n".join(["", *suspect.file.lines[suspect.definition.body : suspect.definition.end]])
            stop = [text for text in stop if text not in body]  # or the function would end there
        return EditsFormat(targets=targets, prefill=prefill, stop=stop)

    def turn_spec(
        self,
        task: Task,
        attempt: Attempt,
        commit: str,
        messages: list[Message],
        reply: EditsFormat | JsonFormat,
        reply_tokens: int,
    ) -> TurnSpec:
        room = self.model.window - estimate_prompt(messages)
        if room < _MIN_REPLY // 2:
            cause = f"The goal leaves no room for a reply in the model's window of {self.model.window:,} tokens."
            raise AnthillError(f"{cause} Shorten it, or serve the model with a larger window.", "OVERFLOW")
        # Raise the limit only if half the replies or more were cut off. A rare one was rambling, and needs no more.
        doublings = min(task.cut_offs, 5) if 2 * task.cut_offs >= task.attempts else 0
        wanted = min((reply_tokens + _MIN_REPLY) * 2**doublings, _MAX_REPLY)
        if isinstance(reply, EditsFormat) and _has_nested_fence(messages):
            reply = EditsFormat(targets=reply.targets)
        room -= estimate_tokens(reply.prefill) if isinstance(reply, EditsFormat) else 0
        return TurnSpec(
            messages=messages,
            reply=reply,
            commit=commit,
            actions=["read", "search", "run", "fetch"] if self._hosts else ["read", "search", "run"],
            max_steps=_STEPS,
            max_reply_tokens=min(wanted, room * 2 // 3 if attempt.explore else room),
            window=self.model.window,
            temperature=attempt.temperature,
            seed=self._seed(task),
        )

    def _seed(self, task: Task) -> int:
        """A task's id depends on which reply came first, so a seeded colony uses the task's title."""
        state = self._colony.state
        source = f"{state.id} {task.id}" if state.request.seed is None else f"{state.request.seed} {task.title}"
        return zlib.crc32(f"{source} {task.attempts}".encode()) >> 1


def notes_that_fit(notes: list[Note], room: int) -> list[Note]:
    """In order. A note is shown whole or not at all."""
    kept = []
    for note in notes:
        if 0 < (cost := estimate_tokens(note.text.strip())) <= room:
            room -= cost
            kept.append(note)
    return kept


def target_of(excerpt: Excerpt) -> Target:
    names = [unit.name for unit in excerpt.units if unit.definition.kind in ("function", "class", "variable")]
    return Target(path=excerpt.file.path, definitions=names, whole=excerpt.whole)


def _has_nested_fence(messages: list[Message]) -> bool:
    """Whether the code shown has a fence of its own, which would stop a prefilled reply early."""
    return "````" in messages[-1].content


def _with_surroundings(suspect: Unit) -> list[Unit]:
    """A function cannot be written without its class's constructor and the constants that it uses."""

    def is_needed(unit: Unit) -> bool:
        if unit.owner and unit.owner is suspect.owner:
            return unit.is_constructor
        return unit.definition.kind == "variable" and unit.name in suspect.identifiers

    return list(dict.fromkeys([suspect, *filter(is_needed, suspect.file.units)]))
