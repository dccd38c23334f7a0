"""Training, tracking and the gate on a tiny random model, and a caste's turns going to what passed."""

import json

import pytest
from typer.testing import CliRunner

from anthill.base.errors import AnthillError
from anthill_cli.embedded.home import Home
from anthill_cli.experiments.distil.examples import Split
from anthill_cli.experiments.distil.folder import Folder, Training
from anthill_cli.main import app
from tests.harness.distil import row, tiny_model, verdict
from tests.harness.play import play, tar
from tests.harness.projects import CALC, FIX
from tests.harness.society import only
from tests.harness.stack import PYTEST

pytestmark = pytest.mark.xdist_group("distil")
LIKED, OTHER = "stop", "reassign"  # a random model is less surprised by the shorter


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    base = tiny_model(tmp_path_factory.mktemp("base"))
    return Training(base=base, rank=8, epochs=8, learning_rate=0.02, max_length=200, seed=0)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield Home(tmp_path_factory.mktemp("home é"))


def distilled(path, data, training, home):
    from anthill_cli.experiments.distil import pipeline

    (folder := Folder(path)).keep_data(data)
    pipeline.train(folder, training, home)
    return folder, pipeline.evaluate(folder, None, home)


def verdicts(taught, right, wrong):
    train = [verdict(task, taught, "") for task in range(8)]
    return Split(train, [verdict(task, right, wrong) for task in range(8, 18)])


def test_an_adapter_that_beats_its_base_takes_the_castes_turns_until_it_is_unregistered(
    stack, model, tmp_path, training, home, request
):
    folder, report = distilled(tmp_path, verdicts(OTHER, OTHER, LIKED), training, home)
    assert (report.beats_base, report.difference.wins) == (True, 10) and report.adapter.loss < report.base.loss

    from mlflow import MlflowClient
    from mlflow.telemetry import get_telemetry_client

    client, run_id = MlflowClient(f"sqlite:///{home.folder}/mlflow/mlflow.db"), folder.trained().run_id
    run = client.get_run(run_id).data
    assert (run.params["rank"], run.metrics["beats_base"], run.metrics["base_passed"]) == ("8", 1, 0)
    assert len(client.get_metric_history(run_id, "train_loss")) == 16 and get_telemetry_client() is None
    assert list(home.folder.glob("mlflow/artifacts/*/artifacts/adapter/adapter_model.safetensors"))

    def asked():
        """The model of each call in a run whose council sits on a conflict."""
        model.calls.clear()
        created = {"task": "Add", "check": PYTEST, "agents": [{}], "mechanisms": only()}
        path = f"/colonies/{stack.api.post('/colonies', json=created).json()['colony_id']}"
        stack.api.put(f"{path}/source", content=tar(CALC))
        stack.api.post(f"{path}/conflict", json={"text": "Stop?"})
        stack.api.post(f"{path}/start")
        stack.api.get(f"{path}/events")
        return {("You are the synthesizer" in call.prompt, call.body["model"]) for call in model.calls}

    model.script = lambda call: json.dumps({"say": "Stop.", "action": "stop", "reason": "So."})
    stack.api.put("/backends/tuned", json={"url": f"{model.url}/tuned", "provider": "llama.cpp"}).raise_for_status()
    request.addfinalizer(lambda: stack.api.delete("/routing"))
    run = stack.command("distil", "register", tmp_path, "--backend", "tuned", "--model", "adapter")
    assert run.exit_code == 0, run
    assert asked() == {(False, "scripted"), (True, "adapter")}
    own = {name: caste["model"] for name, caste in stack.api.get("/castes").json().items() if caste["model"]}
    assert [(name, one["backend"], one["model"]) for name, one in own.items()] == [("synthesizer", "tuned", "adapter")]
    assert stack.api.delete("/backends/tuned").json()["error_code"] == "BACKEND_IN_USE"
    assert stack.command("distil", "unregister", "synthesizer", "--json")["castes"] == {}
    assert asked() == {(False, "scripted"), (True, "scripted")}

    (folder.adapter / "adapter_model.safetensors").write_bytes(b"another")
    with pytest.raises(AnthillError, match="has changed since it was evaluated"):
        folder.report()


def test_a_worse_adapter_is_refused(tmp_path, training, home):
    _, report = distilled(tmp_path, verdicts(OTHER, LIKED, OTHER), training, home)
    assert (report.beats_base, report.difference.losses) == (False, 10)
    run = CliRunner().invoke(app, ["distil", "register", str(tmp_path), "--backend", "default", "--model", "adapter"])
    assert run.exit_code == 1 and "not registered. The adapter does not beat its base" in run.stderr


def test_only_what_the_model_wrote_is_learnt(training):
    from anthill_cli.experiments.distil.model import LocalModel

    given, wanted = LocalModel(training).tokens(row(1, "A long prompt", "def f(): pass", prefill="def f():"))
    assert (len(wanted), wanted[-1]) == (len(" pass") + 1, 1) and len(given) > len("A long promptdef f():")


def test_naming_a_role_is_not_keeping_to_it():
    from anthill_cli.experiments.distil import scoring

    class LocalModel:
        def __init__(self, nll):
            self.nll = lambda prompt, start, rest: nll(prompt[-1].content, rest)
            self.loss = len

    speech = row(1, "You are the skeptic.", "As the Skeptic, I doubt it", "council", choices=["You are the historian."])
    for nll, passed in (
        (lambda asked, said: asked.split()[-1][:-1] not in said.lower(), False),
        (lambda asked, said: ("skeptic" in asked) != ("doubt" in said), True),
    ):
        assert scoring.score(None, LocalModel(nll), [speech]).answers[0].passed == passed


def test_code_is_judged_by_its_check_through_the_commands(stack, model, tmp_path, training):
    model.script = lambda call: FIX
    colony = play(stack, CALC, mechanisms=only()).id
    rows = [row(task, "Add", FIX, colony_id=colony, max_reply_tokens=60) for task in range(14)]
    Folder(tmp_path).keep_data(Split(rows[:4], [*rows[4:], row("gone", colony_id="removed")]))
    flags = ["--base", training.base, "--epochs", 100, "--learning-rate", 0.02]
    assert (run := stack.command("distil", "train", tmp_path, *flags, OMP_NUM_THREADS="1")).exit_code == 0, run
    run = stack.command("distil", "evaluate", tmp_path, "--json", OMP_NUM_THREADS="1")
    assert (run.exit_code, run["tasks"], run["difference"]["wins"]) == (0, 10, 10), run
    assert "1 of 11 held-out turns cannot be scored" in run.stderr
