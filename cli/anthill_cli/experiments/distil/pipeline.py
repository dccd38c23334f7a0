"""Training and evaluation, as the commands run them."""

from collections.abc import Callable, Sequence
from statistics import fmean

from anthill.base.errors import AnthillError
from anthill_cli.client.kernel import Kernel
from anthill_cli.embedded.home import Home
from anthill_cli.experiments.distil import exam, gate
from anthill_cli.experiments.distil.examples import Example, count_tasks
from anthill_cli.experiments.distil.folder import Folder, Trained, Training, require_unseen
from anthill_cli.experiments.distil.student import Student
from anthill_cli.experiments.distil.tracking import Run
from anthill_cli.terminal import say


def train(folder: Folder, training: Training, home: Home) -> Trained:
    data, student = folder.data(), Student(training)
    examples = _those(data.train, student.fits, "training turns are over --max-length")
    if not examples:
        raise AnthillError("No turn is left to train on. Export more, or raise --max-length.", "TOO_LITTLE_DATA")
    gate.require_enough(list(filter(student.fits, data.held_out)))
    with Run(home) as run:

        def note(step: int, steps: int, loss: float) -> None:
            run.figures(step, train_loss=loss)
            say(f"Step {step} of {steps}: loss {loss:.3f}")

        sizes = {"caste": examples[0].caste, "turns": len(examples), "tasks": count_tasks(examples)}
        run.settings(training.model_dump() | sizes)
        for stale in (folder.trained_file, folder.report_file):
            stale.unlink(missing_ok=True)
        student.train(examples, folder.adapter, note)
        trained = Trained(training=training, tasks=sorted({example.task for example in examples}), run_id=run.id)
        folder.keep(folder.trained_file, trained)
        run.files(folder.adapter)
    return trained


def evaluate(folder: Folder, kernel: Kernel, home: Home) -> gate.Report:
    trained, held_out, digest = folder.trained(), folder.data().held_out, folder.adapter_digest()
    require_unseen(held_out, trained.tasks)
    with Run(home, trained.run_id) as run:
        student = Student(trained.training)
        held_out = _those(held_out, student.fits, "held-out turns are over --max-length")
        held_out = _those(held_out, lambda example: exam.can_score(kernel, example), "held-out turns cannot be scored")
        gate.require_enough(held_out)
        say(f"Examining the base on {len(held_out)} turns.")
        base = exam.sit(kernel, student, held_out)
        say("Examining the adapter.")
        student.wear(folder.adapter)
        adapter = exam.sit(kernel, student, held_out)
        difference = gate.compare(held_out, base, adapter)
        beats_base, reason = gate.decide(difference)
        report = gate.Report(
            caste=held_out[0].caste,
            base_model=trained.training.base,
            adapter_sha256=digest,
            tasks=count_tasks(held_out),
            base=base,
            adapter=adapter,
            difference=difference,
            beats_base=beats_base,
            reason=reason,
        )
        folder.keep(folder.report_file, report)
        run.figures(held_out_tasks=report.tasks, beats_base=int(beats_base), **difference.model_dump())
        for name, sitting in (("base", base), ("adapter", adapter)):
            passed = fmean(answer.passed for answer in sitting.answers)
            run.figures(0, **{f"{name}_loss": sitting.loss, f"{name}_passed": passed})
    return report


def _those(examples: Sequence[Example], is_kept: Callable[[Example], bool], others: str) -> list[Example]:
    kept = list(filter(is_kept, examples))
    if len(kept) < len(examples):
        say(f"{len(examples) - len(kept)} of {len(examples)} {others}, and are left out.", "yellow")
    return kept
