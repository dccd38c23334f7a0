"""Writes the message of a result's commit, from the agent's summary or the goal, and from how the colony ended."""

import re
import textwrap
from collections.abc import Sequence

from anthill.base.passwords import hide_in_prose
from anthill.base.text import clipped
from anthill.contracts.kernel.colonies import FINISHED_STATUSES
from anthill.contracts.kernel.evidence import Evidence
from anthill.events.colony import Ending
from anthill_kernel.engine.commits.style import styled
from anthill_kernel.state.colony import Standing
from anthill_kernel.state.core import ColonyState

_WIDTH, _LONGEST_SUBJECT, _BODY_CHARACTERS, _NAMED = 72, 100, 4000, 5
_CONTROL = re.compile(
    r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_TRAILER = re.compile(r"^[^\S\n]*([\w-]*-by|change-id|cc|skip-checks)\s*:.*\n?", re.IGNORECASE | re.MULTILINE)
_SKIP_CI = re.compile(r"\[((skip|no)[ _-]\w+|\w+[ _-]skip)\]", re.IGNORECASE)
# `git am` would see a patch or a header there, `git commit --amend` a comment, and `anthill apply` no result.
_SYNTAX = re.compile(r"^(?=---|diff -|Index: |From[ :]|Date:|Subject:|#|Anthill base:)", re.MULTILINE)
_LEAD_IN = re.compile(
    r"^([\s>*-]|#+ |(fixup|squash|amend)! |(subject|title|summary): |(please|also|now),? )+", re.IGNORECASE
)
# The end of a line of prose that was wrapped at some other width.
_WRAPPED = re.compile(r"^(?![\s*-])(.{59,}\S) *\n(?![\s*-]|\d+[.)] |$)", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=。)")


def commit_message(state: ColonyState, work: Standing, ending: Ending | None) -> str | None:
    """None if the colony changed nothing. With no `ending`, it is still at work."""
    if work.head == work.base:
        return None
    model = state.model.name if state.model else state.earlier_model
    return compose(state.request.task, work, ending, model or "")


def compose(goal: str, work: Standing, ending: Ending | None, model: str) -> str:
    evidence = (ending and ending.evidence) or Evidence()
    is_finished = ending is not None and ending.status in FINISHED_STATUSES
    subject, body = _split(work.summary)
    if " " not in subject or len(subject) > _LONGEST_SUBJECT or subject.startswith(("```", "{", "<")):
        said = _as_text(work.summary) if len(subject) > _LONGEST_SUBJECT else body * (" " not in subject)
        subject, body = _from_goal(goal)
        body = said or body
    elif not body and _from_goal(goal)[0].lower().rstrip(".") != subject.lower().rstrip("."):
        body = f"Goal: {_as_text(goal)}"  # it says why
    subject = styled(subject, work.subjects, fixes_tests=bool(evidence.fixed))
    paragraphs = [body, _listed("Tests that failed, and now pass", evidence.fixed) * (not work.summary)]
    if not is_finished:
        how = f"ended as {ending.status}" if ending else "was still at work"
        paragraphs += [f"Unfinished: Anthill {how}.\n{_listed('Still failing', work.failing)}"]
    # Whatever else needs a review is in the result. It would be false in the user's history, once they have merged.
    paragraphs += [_listed("Not done", [*evidence.undone, *evidence.unsettled])]
    name = _line(model.rpartition("/")[2] if model.startswith("/") else model)  # a server may give its file's path
    return "\n\n".join(
        [
            "WIP: " * (not is_finished or bool(evidence.undone)) + _SYNTAX.sub(" ", subject),
            *filter(None, map(_wrapped, paragraphs)),
            "Generated-by: Anthill" + f" ({name})" * bool(name) + "\n",
        ]
    )


def _split(text: str) -> tuple[str, str]:
    """The first line, or its first sentence if it is long, and the rest."""
    first, _, rest = _as_text(text).partition("\n")
    first = " ".join(_LEAD_IN.sub("", first).removesuffix("**").split())
    if len(first) > _WIDTH:
        first, *more = _SENTENCE_END.split(first, maxsplit=1)
        rest = "\n".join([*more, rest])
    return first, rest.strip()


def _from_goal(goal: str) -> tuple[str, str]:
    subject, rest = _split(goal)
    if rest[:1].islower() and _as_text(goal).partition("\n")[2][:1].islower():  # its first sentence is wrapped
        subject, rest = _split(_as_text(goal).replace("\n", " ", 1))
    if len(subject) <= _WIDTH:
        return subject or "Apply Anthill's changes", rest
    words = textwrap.wrap(subject, _WIDTH - 3)
    return f"{words[0]}...", _as_text(goal)


def _listed(label: str, items: Sequence[str]) -> str:
    more = [f"and {len(items) - _NAMED:,} more"] * (len(items) > _NAMED)
    return "\n".join([f"{label}:", *(f"- {_line(item)}" for item in (*items[:_NAMED], *more))]) if items else ""


def _line(text: str) -> str:
    return clipped(_as_text(text), 300)


def _as_text(text: str) -> str:
    """Without what git, a forge or a terminal would act on."""
    cut = hide_in_prose(_CONTROL.sub("", text))[:_BODY_CHARACTERS] + "..." * (len(text) > _BODY_CHARACTERS)
    return _SKIP_CI.sub(r"(\1)", _TRAILER.sub("", cut)).strip()


def _wrapped(text: str) -> str:
    """Indented lines are taken for code, and stay whole."""
    if any(len(line) > _WIDTH for line in text.split("\n")):
        text = _WRAPPED.sub(r"\1 ", text)
    lines = (
        textwrap.fill(
            line, _WIDTH, subsequent_indent="  " * (line[:2] == "- "), break_long_words=False, break_on_hyphens=False
        )
        if len(line) > _WIDTH and not line[0].isspace()
        else line
        for line in map(str.rstrip, text.split("\n"))
    )
    # Wrapping can bring anything to the start of a line.
    return _SYNTAX.sub(" ", re.sub(r"\n{3,}", "\n\n", _TRAILER.sub("", "\n".join(lines)).strip()))
