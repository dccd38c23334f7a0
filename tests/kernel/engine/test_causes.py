"""Each event's `cause` is the event that led to it, which is seldom the previous one."""

from tests.harness.model import block
from tests.harness.play import play
from tests.harness.society import only

FILES = {
    "lid.py": "def under(:\n    return 0\n",
    "test_lid.py": "import lid\n\n\ndef test_under():\n    assert lid.under() == 1\n",
    "plain.py": "def plain():\n    return 0\n",
    "test_plain.py": "import plain\n\n\ndef test_plain():\n    assert plain.plain() == 1\n",
}


def test_a_task_names_the_merge_that_showed_its_failure_and_a_turn_the_rejection_before_it(stack, model):
    replies = {"lid.py": iter([0, 2]), "plain.py": iter([])}

    def script(call):
        path, name = ("plain.py", "plain") if "test_plain" in call.prompt else ("lid.py", "under")
        return block(path, f"def {name}():\n    return {next(replies[path], 1)}")

    model.script = script
    run = play(stack, FILES, max_agents=2, mechanisms=only("reform"))
    assert run.status == "verified", run

    def causes(kind, **fields):
        found = (event for event in run.log if event["type"] == kind and event["payload"].items() >= fields.items())
        return [run.log[event["cause"] - 1] for event in found]

    (origin,) = causes("task.posted", task_id="task-3")
    (sent,) = [each for each in run.events("candidate.submitted") if each["task_id"] == "task-1"]
    assert sent["candidate_id"] in origin["payload"]["candidate_ids"]
    first, second, *_ = causes("turn.opened", task_id="task-3")
    assert (first["type"], second["type"]) == ("task.posted", "candidate.rejected")
    assert [event["type"] for event in causes("baseline.measured") + causes("ant.born")] == [
        "source.received",
        "merged",
    ]
