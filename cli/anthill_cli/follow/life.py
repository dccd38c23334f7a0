"""`anthill life`: starts, follows or stops the colony with no goal."""

import time

from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.life import InitRequest, State
from anthill.events import Event, Payload, ants, life
from anthill_cli.client.kernel import Kernel
from anthill_cli.follow.lines import is_notable
from anthill_cli.follow.live_log import LiveLog
from anthill_cli.terminal import printable

_SHOWN = {"colony.ended", "dna.read", "ant.repaired", "note.posted", "project.begun", "project.ended"}


def run_life(kernel: Kernel, request: InitRequest, *, as_json: bool) -> bool:
    """Whether it ended without failing. Ctrl-C stops a colony that we started, and only leaves one that we joined."""
    started = kernel.init(request)
    ours = started.status == "initialized"
    log = _LifeLog(kernel, started.experiment)
    log.introduce("" if ours else " is alive already, with its own budget. Following it.")
    if ours:
        log.follow_or_stop()
    else:
        try:
            log.follow()
        except KeyboardInterrupt:
            left = f"Colony {started.experiment} is still running. `anthill life --stop` ends it."
            raise AnthillError(left, "INTERRUPTED") from None
    return _show(kernel.life(), as_json)


def stop_life(kernel: Kernel, *, as_json: bool) -> bool:
    if (colony_id := kernel.life().experiment_id) is None:
        raise AnthillError("There is no life colony to stop.", "COLONY_NOT_FOUND")
    kernel.stop(colony_id)
    while kernel.life().status in ("running", "paused"):
        time.sleep(0.1)
    return _show(kernel.life(), as_json)


def _show(state: State, as_json: bool) -> bool:
    print(state.model_dump_json() if as_json else _report(state))
    return state.status != "failed"


class _LifeLog(LiveLog):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._ants: set[str] = set()
        self._building: set[str] = set()

    def track(self, event: Event) -> None:
        match payload := event.payload:
            case ants.AntBorn():
                self._ants = self._ants | {payload.ant_id}
            case ants.AntDied():
                self._ants = self._ants - {payload.ant_id}
            case life.ProjectBegun():  # new sets, since the spinner's thread reads them
                self._building = self._building | {payload.idea.name}
            case life.ProjectEnded():
                self._building = self._building - {payload.name}

    def shows(self, payload: Payload) -> bool:
        if isinstance(payload, ants.AntAssessed):
            return payload.lesson is not None
        return payload.type in _SHOWN or is_notable(payload)

    def totals(self) -> str:
        return f"Ants alive: {len(self._ants)}. Building {', '.join(sorted(self._building)) or 'nothing'}."


def _report(state: State) -> str:
    lines = [f"{state.status}, after {state.spend.tokens:,} tokens and {state.spend.model_calls} model calls."]
    lines += [f"{one.status:<9}{one.name}  {one.url or one.colony_id}" for one in state.projects]
    if any(one.url for one in state.projects):
        lines.append("Apps are served while a stack is up: `anthill up`, or Compose.")
    return "\n".join(["", *map(printable, lines)])
