"""Finds the commits and bodies that a log names, in its events and in the bodies of its agents' turns."""

from collections.abc import Awaitable, Callable, Iterator

from anthill.contracts.turn.turns import AgentFormat, Step, TurnSpec
from anthill.events import Event, Payload, board, build
from anthill.store.bodies import BODY_NAME
from anthill_kernel.operations.archives.reading import parse

_COMMIT_FIELDS = ("base", "origin", "commit", "old", "new", "stubs", "foothold", "foothold_base")
_BODY_FIELDS = ("spec", "outcome", "result", "answers", "dna", "body")


class References:
    def __init__(self) -> None:
        self.commits = set[str]()
        self.bodies = set[str]()
        self._agent_specs = set[str]()
        self._steps = set[str]()

    def add(self, event: Event) -> None:
        payload = event.payload
        self.commits.update(commits_in(event))
        self.bodies.update(bodies_in(payload))
        if isinstance(payload, board.TurnOpened) and payload.conversation:
            self._agent_specs.add(payload.spec)
        elif isinstance(payload, board.TurnStepped):
            self._steps.add(payload.body)

    async def follow(self, read: Callable[[str], Awaitable[bytes]]) -> None:
        """After the last event, add what those bodies name. No event names the step that holds the gate's answer."""
        for name in self._agent_specs:
            spec = parse(TurnSpec, await read(name), f"the body {name}")
            self.commits.add(spec.commit)
            if isinstance(spec.reply, AgentFormat):
                self._steps.update(spec.reply.earlier)
                self.commits.update([spec.reply.judged, *(spec.reply.offered or ())])
        for name in self._steps:
            self.commits.add(parse(Step, await read(name), f"the body {name}").commit)
        self.commits.discard("")


def commits_in(event: Event) -> list[str]:
    payload = event.payload
    if not isinstance(payload, build.Payload | board.TurnOpened | board.TurnStepped):
        return []
    return [commit for name, commit in payload if name in _COMMIT_FIELDS and commit]


def bodies_in(payload: Payload | build.Score) -> Iterator[str]:
    for name, value in payload:
        if isinstance(value, build.Score):
            yield from bodies_in(value)
        elif name in _BODY_FIELDS and isinstance(value, str) and BODY_NAME.fullmatch(value):
            yield value
