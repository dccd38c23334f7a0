"""Runs a sweep's quizzes one at a time, since quizzes that shared a model's slots would affect each other."""

from collections.abc import Callable

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.contracts.kernel.colonies import BudgetConstraints
from anthill.contracts.scenarios.quiz import QuizPreset, QuizRequest, QuizSettings
from anthill.events import Event, Payload, colony, quiz
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.lab.records import Folder, Plan, Record, Slot
from anthill_cli.follow.quiz import QuizLog, measure
from anthill_cli.follow.starting import new_id, started
from anthill_cli.terminal import say

_FAILURES_IN_A_ROW = 3


def missing_slots(plan: Plan, records: list[Record], *, retry_void: bool) -> list[Slot]:
    done = {record.slot for record in records if not (retry_void and record.fingerprint.void)}
    return [slot for slot in plan.slots() if slot not in done]


def run_sweep(kernel: Kernel, folder: Folder, plan: Plan, slots: list[Slot]) -> None:
    folder.stop_running(kernel, forget=False)
    _check_layouts(kernel, plan)
    folder.save_settings(plan)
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
                f"The provider failed in {failures} runs in a row. Fix it, then add --retry-void.", "MODEL_DOWN"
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

    def check(served: str, settings: QuizSettings) -> None:
        folder.require_like(records, slot, served, settings)

    folder.running.write_text(colony_id := new_id("quiz"))
    live = _QuietLog(kernel, colony_id, check)
    with started(kernel, "quizzes", request, colony_id):
        live.follow()
    result = kernel.result(colony_id)
    if live.served is None or live.settings is None:
        raise AnthillError(
            f"{slot} did not start. {result.summary}", result.failure.code if result.failure else "INTERRUPTED"
        )
    record = Record(
        **slot._asdict(),
        served=live.served,
        settings=live.settings,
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


class _QuietLog(QuizLog):
    """Shows only the totals, and calls `check` with the run's model and settings as soon as both are known."""

    def __init__(self, kernel: Kernel, colony_id: str, check: Callable[[str, QuizSettings], None]) -> None:
        super().__init__(kernel, colony_id)
        self._check = check
        self.served: str | None = None
        self.settings: QuizSettings | None = None

    def track(self, event: Event) -> None:
        super().track(event)
        match event.payload:
            case colony.ModelFound(model=model):
                self.served = f"{model.name} (window {model.window})"
            case quiz.QuizDealt(settings=settings):
                self.settings = settings
            case _:
                return
        if self.served and self.settings:
            self._check(self.served, self.settings)

    def shows(self, payload: Payload) -> bool:
        return isinstance(payload, colony.ModelAwaited | colony.ColonyDelayed | colony.ColonyQueued)
