"""Runs one colony in a thread, as `anthill run` would, so that no MCP request has to last as long."""

import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

from anthill import wording
from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.colonies import END_STATUSES, ColonyResult, ColonyView
from anthill.events import Event, approvals, board, build
from anthill_cli.client.connect import open_kernel
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.project import Delivered, Project
from anthill_cli.client.scratch import scratch_folder
from anthill_cli.follow.lines import is_notable

_NEWS_LINES, _NEWS_LENGTH = 8, 300
Create = Callable[[Path], Callable[[Kernel], Project]]
"""Packs into a scratch folder before any stack starts. What it returns creates the colony, and gives its project."""


class BackgroundRun:
    def __init__(self, settings: Settings, colony_id: str, project: Project, create: Create | None) -> None:
        """With no `create`, the colony is there already."""
        self.colony_id = colony_id
        self.project = project
        self.kernel: Kernel | None = None
        """While the colony is under way."""
        self.outcome: tuple[ColonyResult, Delivered] | Exception | None = None
        self.news = deque[str](maxlen=_NEWS_LINES)
        self.ended = threading.Event()
        self._stopping = False
        threading.Thread(target=self._run, args=(settings, project, create), daemon=True).start()

    def view(self) -> ColonyView | None:
        """None before the colony has started, and once its result has been fetched."""
        kernel = self.kernel
        try:
            return kernel.view(self.colony_id) if kernel else None
        except (AnthillError, RuntimeError):
            if self.ended.is_set():  # its client, or its stack, has been closed
                return None
            raise

    def stop(self) -> None:
        """It is no error if the colony has ended, or has yet to start."""
        self._stopping = True
        if kernel := self.kernel:
            kernel.stop(self.colony_id)

    def _run(self, settings: Settings, project: Project, create: Create | None) -> None:
        try:
            with scratch_folder(project.folder, settings.anthill_home) as scratch:
                send = create(scratch) if create else None
                with open_kernel(settings, for_work=send is not None) as kernel:
                    if send:
                        project = send(kernel)
                        kernel.start(self.colony_id)
                    self._follow(kernel)
                    result = kernel.result(self.colony_id)
                    self._end((result, project.receive(kernel, result, scratch)))
        except Exception as error:  # raised to the next caller
            self._end(self.outcome or error)

    def _follow(self, kernel: Kernel) -> None:
        seq, view = 0, kernel.view(self.colony_id)
        self.kernel = kernel
        if self._stopping:
            self.stop()
        while view.status not in END_STATUSES:
            for event in map(Event.model_validate_json, kernel.events(self.colony_id, seq)):
                seq = event.seq
                if line := _line(event):
                    self.news.append(line[:_NEWS_LENGTH])
            view = kernel.view(self.colony_id)

    def _end(self, outcome: tuple[ColonyResult, Delivered] | Exception) -> None:
        self.outcome, self.kernel = outcome, None
        self.ended.set()


def _line(event: Event) -> str | None:
    match payload := event.payload:
        case approvals.ApprovalRequested():  # the terminal's line would invite the agent to approve it
            return f"It waits for the user, who alone may approve this. Tell them: {payload.summary}"
        case board.TurnStepped():
            is_news = True
        case board.TurnEnded():
            is_news = payload.kind in ("stalled", "no_tools")
        case build.CandidateRejected():
            is_news = payload.reason != "superseded"
        case _:
            is_news = is_notable(payload)
    return wording.sentence(event)[2] if is_news else None
