"""`anthill life`: follows a colony with no goal, a line for each thing that happens to its ants and projects."""

import time

from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.life import InitRequest, State
from anthill.events import Event, Payload, ants, colony, life
from anthill_cli.client.kernel import Kernel
from anthill_cli.follow.live_log import Line, Story
from anthill_cli.follow.narration import narrate
from anthill_cli.terminal import printable


def live(kernel: Kernel, request: InitRequest, *, as_json: bool) -> bool:
    """Whether it ended without failing. Ctrl-C stops a colony that we started, and only leaves one that we joined."""
    started = kernel.init(request)
    ours = started.status == "initialized"
    story = _Story(kernel, started.experiment)
    story.introduce("" if ours else " is alive already, with its own budget. Following it.")
    if ours:
        story.see_through()
    else:
        try:
            story.follow()
        except KeyboardInterrupt:
            left = f"Colony {started.experiment} lives on. `anthill life --stop` ends it."
            raise AnthillError(left, "INTERRUPTED") from None
    return _show(kernel.life(), as_json)


def end(kernel: Kernel, *, as_json: bool) -> bool:
    if (colony_id := kernel.life().experiment_id) is None:
        raise AnthillError("There is no life colony to stop.", "COLONY_NOT_FOUND")
    kernel.stop(colony_id)
    while kernel.life().status in ("running", "paused"):
        time.sleep(0.1)
    return _show(kernel.life(), as_json)


def _show(state: State, as_json: bool) -> bool:
    print(state.model_dump_json() if as_json else _report(state))
    return state.status != "failed"


class _Story(Story):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._ants: set[str] = set()
        self._building: set[str] = set()

    def take(self, event: Event) -> Line | None:
        self._count(event.payload)
        return _line(event.payload)

    def totals(self) -> str:
        return f"Ants alive: {len(self._ants)}. Building {', '.join(sorted(self._building)) or 'nothing'}."

    def _count(self, payload: Payload) -> None:
        match payload:
            case ants.AntBorn():
                self._ants = self._ants | {payload.ant_id}
            case ants.AntDied():
                self._ants = self._ants - {payload.ant_id}
            case life.ProjectBegun():  # new sets, since the spinner's thread reads them
                self._building = self._building | {payload.idea.name}
            case life.ProjectEnded():
                self._building = self._building - {payload.name}


def _line(payload: Payload) -> Line | None:
    match payload:
        case colony.ColonyEnded(ending=ending):
            return ending.summary, "red" if ending.code else ""
        case life.DnaRead():
            said = " ".join([f"DNA: {', '.join(payload.skills) or 'no skills'}.", *payload.warnings])
            return said, "yellow" if payload.warnings else "dim"
        case ants.AntBorn():
            return f"{payload.ant_id} is born" + f", to {payload.parent_id}" * bool(payload.parent_id), ""
        case ants.AntRepaired():
            return f"{payload.ant_id} is repaired: {payload.reason}", "yellow"
        case ants.AntDied():
            return f"{payload.ant_id} dies: {payload.reason}", "yellow"
        case ants.AntAssessed(lesson=str(lesson)):
            return f"  {payload.ant_id}, health {payload.delta:+}: {lesson}", "dim"
        case life.NotePosted():
            return f"  {payload.author} notes: {payload.text}", "dim"
        case life.ProjectBegun(idea=idea):
            return f"{payload.ant_id} begins {idea.name} (colony {payload.colony_id}): {idea.description}", "cyan"
        case life.ProjectEnded(status="served"):
            return f"{payload.name} is served at {payload.url}", "green"
        case life.ProjectEnded():
            return (
                f"{payload.name} ends as {payload.status}: {payload.detail}",
                "",
            )
    return narrate(payload)


def _report(state: State) -> str:
    lines = [f"{state.status}, after {state.spend.tokens:,} tokens and {state.spend.model_calls} model calls."]
    lines += [f"{one.status:<9}{one.name}  {one.url or one.colony_id}" for one in state.projects]
    if any(one.url for one in state.projects):
        lines.append("Apps are served while a stack is up: `anthill up`, or Compose.")
    return "\n".join(["", *map(printable, lines)])
