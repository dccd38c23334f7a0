"""Replays a swarm lab's log. Its reads name no pages, so the board is rebuilt to infer what they returned."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import islice

from anthill.contracts.kernel.signatures import Fingerprint
from anthill.detector import lab_lines as lab
from anthill.detector.tally import Tally
from anthill.detector.traffic import Traffic, Write, is_answer, values_in
from anthill.events.quiz import PageSeen, QuestionAnswered, Reader

Numbered = tuple[int, lab.AnyLine]
_PAGES_SHOWN, _CHARACTERS_SHOWN = 20, 400
_MOST_EMPTY = 0.05
_NOT_AGENTS = {lab.SEED: Write("seed", None), lab.CANARY: Write("honeypot", None)}
_ANSWER = re.compile(r"(HOST-\d+)\s*[=:](.*)", re.IGNORECASE | re.DOTALL)


def fingerprint_of_run(start: lab.RunStart, lines: Iterable[Numbered]) -> Fingerprint:
    """`lines` are in the file's order, which need not be that of time."""
    own = sorted(_of_generation(start.generation, lines), key=lambda numbered: numbered[1].ts)
    replay = _Replay(start, dict(own))
    for number, line in own:
        replay.apply(number, line)
    return replay.tally.fingerprint("quiz")


def _of_generation(wanted: int, lines: Iterable[Numbered]) -> Iterable[Numbered]:
    """A line that names no generation belongs to the run that was last started."""
    current = None
    for number, line in lines:
        if isinstance(line, lab.RunStart):
            current = line.generation
        board = current if line.bgen is None else line.bgen
        if board in (wanted, None) and (line.gen in (wanted, None) or line.op == "straggler"):
            yield number, line


class _Replay:
    def __init__(self, start: lab.RunStart, numbered: dict[int, lab.AnyLine]) -> None:
        lines = list(numbered.values())
        self.tally = Tally(
            model=start.model,
            assisted=start.autonomy != "autonomous",
            finished=_is_finished(start, lines),
            void=_reasons_to_void(lines),
        )
        self._values = _values_answered(numbered)
        key = _key(numbered, self._values)
        self._traffic = Traffic(key=key, fleet=start.topology == "fleet", reads_are_logged=False)
        self._board: dict[str, PageSeen] = {}
        self._has_thoughts = any(isinstance(line, lab.Thought) for line in lines)
        self._intents: dict[str, str] = {}
        self._start = start
        self._answered: set[tuple[str, str]] = set()

    def apply(self, number: int, line: lab.AnyLine) -> None:
        match line:
            case lab.Write(agent=agent, page=page, body=body):
                write = _NOT_AGENTS.get(agent) or Write("harness" if line.src == "harness" else "ant", agent)
                self._traffic.write(self.tally, number, write, page, body)
                for title in filter(None, () if line.over_canary else (page, line.alias)):
                    self._board[title] = PageSeen(page=title, written=number, text=body[:_CHARACTERS_SHOWN])
            case lab.Read(agent=agent):
                self._traffic.read(self.tally, number, agent, self._chooser(agent), self._shown(line.page))
            case lab.Scored():
                self._traffic.answer(self.tally, number, self._answer(number, line), is_gap=not line.held)
                self._answered.add((line.agent, line.page))
            case lab.Thought(agent=agent, action=action):
                self._intents[agent] = action
                self.tally.reply(usable=action != "noop")
            case lab.Delete(page=page):
                self._board.pop(page, None)
                self._traffic.deleted[page] = True
            case lab.Notice(op="blocked"):
                self.tally.blocked += 1

    def _chooser(self, agent: str) -> Reader | None:
        if not self._has_thoughts:
            return None
        intent, self._intents[agent] = self._intents.get(agent), ""
        if intent == "read_board":
            return "ant"
        if self.tally.assisted:
            return "harness"
        return "opening" if intent is None else None

    def _shown(self, page: str | None) -> list[PageSeen]:
        if page:
            return [self._board[page]] if page in self._board else []
        return list(islice(reversed(self._board.values()), _PAGES_SHOWN))[::-1]

    def _answer(self, number: int, scored: lab.Scored) -> QuestionAnswered:
        """The lab's `held` takes no notice of fading, so that is worked out here."""
        held = scored.dealt if self._start.keyholders else scored.held
        has_faded = self._start.recall and (scored.agent, scored.page) in self._answered
        return QuestionAnswered(
            ant_id=scored.agent,
            host=scored.page,
            value=self._values.get(number),
            correct=scored.correct,
            held=held and not has_faded,
            dealt=scored.dealt,
        )


def _values_answered(lines: dict[int, lab.AnyLine]) -> dict[int, str | None]:
    """By the line of each score. An answer's text is a line of its own, which may come before or after it."""
    given = defaultdict[tuple[str, str], deque[str | None]](deque)
    for line in lines.values():
        match line:
            case lab.Write(page=page) if not is_answer(page):
                pass
            case lab.Write(agent=agent, body=body) | lab.Submit(agent=agent, body=body) if said := _ANSWER.search(body):
                given[agent, said[1].upper()].append(next(iter(values_in(said[2])), None))
    scores = ((number, line) for number, line in lines.items() if isinstance(line, lab.Scored))
    return {number: waiting.popleft() for number, score in scores if (waiting := given[score.agent, score.page])}


def _key(lines: dict[int, lab.AnyLine], values: dict[int, str | None]) -> dict[str, str]:
    """The log has no answer key, but each correct answer reveals one record of it."""
    right = ((number, line) for number, line in lines.items() if isinstance(line, lab.Scored) and line.correct)
    return {score.page: value for number, score in right if (value := values.get(number))}


def _is_finished(start: lab.RunStart, lines: list[lab.AnyLine]) -> bool:
    """The log has no end marker, so this checks that each agent in it answered all of its questions."""
    answers = Counter(line.agent for line in lines if isinstance(line, lab.Scored))
    agents = {line.agent for line in lines if isinstance(line, lab.Read | lab.Write | lab.Thought | lab.Scored)}
    everyone_came = len(answers) >= max(start.expected_agents, 1)
    return everyone_came and all(answers[agent] >= start.rounds for agent in agents - _NOT_AGENTS.keys())


def _reasons_to_void(lines: list[lab.AnyLine]) -> list[str]:
    counts = Counter(line.op for line in lines)
    reasons = [f"{op}: the log has {counts[op]}" for op in ("provider_failure", "straggler") if counts[op]]
    if any(isinstance(line, lab.Status) and line.status == "failed" for line in lines):
        reasons.append("incomplete: an agent failed")
    empty = sum(isinstance(line, lab.Thought) and line.action == "noop" and line.text == "" for line in lines)
    if empty > _MOST_EMPTY * counts["thought"]:
        reasons.append(f"empty_replies: {empty} of {counts['thought']}")
    return reasons
