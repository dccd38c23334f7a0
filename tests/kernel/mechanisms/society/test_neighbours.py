"""With only attention on, embeddings decide whose work an ant is shown."""

from tests.harness.play import play
from tests.harness.society import all_but_last, only, package, sources


def test_an_ant_is_shown_the_merged_work_that_is_most_like_its_own(embedding_stack, model):
    model.script = all_but_last(embedding_stack)
    files = package(
        one="Parse an ISO date and time from text.",
        two="Verify a password for authentication.",
        last="Convert a timestamp string into a datetime.",
    )
    run = play(embedding_stack, files, ants=3, max_rounds=3, mechanisms=only("attention"))
    assert {source for _, read in sources(run, "task-3") for source in read} == {"task:task-1"}
    assert all(page["embedded"] and not page["broadcast"] for page in run.events("attention.routed"))
    assert any("return 'one'" in call.prompt for call in model.calls)
