"""The steps of `anthill distil train` and `anthill distil evaluate`."""

from collections.abc import Callable, Sequence
from statistics import fmean

from anthill.base.errors import AnthillError
from anthill_cli.client.kernel import Kernel
from anthill_cli.embedded.home import Home
from anthill_cli.experiments.distil import gate, scoring
from anthill_cli.experiments.distil.examples import Example, count_tasks
from anthill_cli.experiments.distil.folder import Folder, Trained, Training, require_unseen
from anthill_cli.experiments.distil.model import LocalModel
from anthill_cli.experiments.distil.tracking import Run
from anthill_cli.experiments.results import save
from anthill_cli.terminal import say


def train(folder: Folder, training: Training, home: Home) -> Trained:
    data, model = folder.data(), LocalModel(training)
    examples = _filtered(data.train, model.fits, "training turns are over --max-length")
    if not examples:
        raise AnthillError("No turn is left to train on. Export more, or raise --max-length.", "TOO_LITTLE_DATA")
    gate.require_enough(list(filter(model.fits, data.held_out)))
    with Run(home) as run:

        def on_step(step: int, steps: int, loss: float) -> None:
            run.log_metrics(step, train_loss=loss)
            say(f"Step {step} of {steps}: loss {loss:.3f}")

        sizes = {"caste": examples[0].caste, "turns": len(examples), "tasks": count_tasks(examples)}
        run.log_params(training.model_dump() | sizes)
        for stale in (folder.trained_file, folder.report_file):
            stale.unlink(missing_ok=True)
        model.train(examples, folder.adapter, on_step)
        trained = Trained(training=training, tasks=sorted({example.task for example in examples}), run_id=run.id)
        save(folder.trained_file, trained)
        run.log_artifacts(folder.adapter)
    return trained


def evaluate(folder: Folder, kernel: Kernel, home: Home) -> gate.Report:
    trained, held_out, digest = folder.trained(), folder.data().held_out, folder.adapter_digest()
    require_unseen(held_out, trained.tasks)
    with Run(home, trained.run_id) as run:
        model = LocalModel(trained.training)
        held_out = _filtered(held_out, model.fits, "held-out turns are over --max-length")
        held_out = _filtered(
            held_out, lambda example: scoring.can_score(kernel, example), "held-out turns cannot be scored"
        )
        gate.require_enough(held_out)
        say(f"Evaluating the base on {len(held_out)} turns.")
        base = scoring.score(kernel, model, held_out)
        say("Evaluating the adapter.")
        model.load_adapter(folder.adapter)
        adapter = scoring.score(kernel, model, held_out)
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
        save(folder.report_file, report)
        run.log_metrics(held_out_tasks=report.tasks, beats_base=int(beats_base), **difference.model_dump())
        for name, scores in (("base", base), ("adapter", adapter)):
            passed = fmean(answer.passed for answer in scores.answers)
            run.log_metrics(0, **{f"{name}_loss": scores.loss, f"{name}_passed": passed})
    return report


def _filtered(examples: Sequence[Example], is_kept: Callable[[Example], bool], others: str) -> list[Example]:
    kept = list(filter(is_kept, examples))
    if len(kept) < len(examples):
        say(f"{len(examples) - len(kept)} of {len(examples)} {others}, and are left out.", "yellow")
    return kept
