"""Plays the runs that a folder lacks, one at a time: quizzes that shared a model's slots would change each other."""

from collections.abc import Callable

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.contracts.kernel.colonies import BudgetConstraints
from anthill.contracts.scenarios.quiz import QuizPreset, QuizRequest, QuizSettings
from anthill.events import Event, colony, quiz
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.lab.records import Folder, Plan, Record, Slot
from anthill_cli.follow.live_log import Line
from anthill_cli.follow.quiz import QuizStory, measure
from anthill_cli.follow.starting import abandon, new_id, started
from anthill_cli.terminal import say

_FAILURES_IN_A_ROW = 3


def lacking(plan: Plan, records: list[Record], *, retry_void: bool) -> list[Slot]:
    done = {record.slot for record in records if not (retry_void and record.fingerprint.void)}
    return [slot for slot in plan.slots() if slot not in done]


def play(kernel: Kernel, folder: Folder, plan: Plan, slots: list[Slot]) -> None:
    if folder.running.exists():  # of a sweep that was killed
        abandon(kernel, folder.running.read_text())
    _check_layouts(kernel, plan)
    folder.begin(plan)
    records, failures = folder.records(), 0
    for number, slot in enumerate(slots, 1):
        record = _run(kernel, folder, plan, slot, records)
        records.append(record)
        found = record.fingerprint
        outcome = (
            f"void. {found.void[0]}"
            if found.void
            else f"{found.correct} of {found.answers} right, relays {found.relays}."
        )
        say(f"[{number}/{len(slots)}] {slot}: {outcome}" + " (Assisted)" * found.assisted, "red" if found.void else "")
        failures = failures + 1 if any(why.startswith("provider_failure") for why in found.void) else 0
        if failures == _FAILURES_IN_A_ROW:
            raise AnthillError(
                f"The provider failed in {failures} runs in a row. Mend it, then add --retry-void.", "MODEL_DOWN"
            )


def _check_layouts(kernel: Kernel, plan: Plan) -> None:
    listed = Page[QuizPreset].model_validate_json(kernel.api("GET", "quiz", "presets").content).items
    presets = {preset.name: preset.settings for preset in listed}
    for layout in plan.layouts:
        if layout not in presets:
            raise AnthillError(f"There is no layout {layout[:40]!r}. There are: {', '.join(presets)}.")
        if plan.controls.get("priming", presets[layout].priming) == "discovery":
            raise AnthillError(f"Layout {layout} has no board with priming=discovery, so it would be its own control.")


def _run(kernel: Kernel, folder: Folder, plan: Plan, slot: Slot, records: list[Record]) -> Record:
    control = {} if slot.board else {"priming": "discovery"}
    request = QuizRequest(
        preset=slot.layout,
        settings=QuizSettings.model_validate(plan.controls | {"model": slot.model} | control),
        seed=slot.seed,
        budget_constraints=BudgetConstraints(max_total_tokens=plan.max_tokens),
    )

    def admit(served: str, settings: QuizSettings) -> None:
        folder.require_like(records, slot, served, settings)

    folder.running.write_text(colony_id := new_id("quiz"))
    story = _Quiet(kernel, colony_id, admit)
    with started(kernel, "quizzes", request, colony_id):
        story.follow()
    result = kernel.result(colony_id)
    if story.served is None or story.settings is None:
        raise AnthillError(
            f"{slot} did not start. {result.summary}", result.failure.code if result.failure else "INTERRUPTED"
        )
    record = Record(
        **slot._asdict(),
        served=story.served,
        settings=story.settings,
        tokens=result.tokens,
        seconds=result.seconds,
        ended_at=result.completed_ts,
        fingerprint=measure(kernel, result),
    )
    log, transcript = (
        kernel.api("GET", "colonies", colony_id, *route).content for route in (["log.jsonl"], ["quiz", "transcript"])
    )
    folder.keep(record, log, transcript)
    folder.running.unlink()
    return record


class _Quiet(QuizStory):
    """Shows only the totals, and has the run's conditions admitted as soon as they are known."""

    def __init__(self, kernel: Kernel, colony_id: str, admit: Callable[[str, QuizSettings], None]) -> None:
        super().__init__(kernel, colony_id)
        self._admit = admit
        self.served: str | None = None
        self.settings: QuizSettings | None = None

    def take(self, event: Event) -> Line | None:
        line = super().take(event)
        match event.payload:
            case colony.ModelFound(model=model):
                self.served = f"{model.name} (window {model.window})"
            case quiz.QuizDealt(settings=settings):
                self.settings = settings
            case other:
                return (
                    line
                    if isinstance(other, colony.ModelAwaited | colony.ColonyDelayed | colony.ColonyQueued)
                    else None
                )
        if self.served and self.settings:
            self._admit(self.served, self.settings)
        return None
