"""Episodes and facts of a whole run, on a stack with no embedding model."""

import pytest

from tests.harness.model import block, in_turn
from tests.harness.stack import repository

PROJECT = {
    "shapes.py": "def side(n):\n    return n\n\n\ndef area(n):\n    return n + n\n",
    "test_shapes.py": (
        "from shapes import area, side\n\n\ndef test_side():\n    assert side(3) == 3\n\n\n"
        "def test_small():\n    assert area(3) == 9\n\n\ndef test_sign():\n    assert area(-1) == 0\n"
    ),
}
SMALL, SIGN = "test_shapes.py::test_small", "test_shapes.py::test_sign"
REPLIES = in_turn(
    "I would rather not.",
    block("shapes.py", "def side(n):\n    return 0\n\n\ndef area(n):\n    return n * n"),
    block("shapes.py", "def area(n):\n    return n * n"),
    block("shapes.py", "def area(n):\n    return max(n, 0) * n"),
)


@pytest.fixture
def no_skills(stack):
    yield
    for skill in stack.api.get("/skills").json()["items"]:
        stack.api.delete(f"/skills/{skill['skill_id']}")


def test_a_run_leaves_episodes_facts_and_skills_without_an_embedder(stack, model, tmp_path, no_skills):
    model.script = REPLIES
    run = stack.build(repository(tmp_path / "shapes", PROJECT), "--ants", "1", "--with", "memory,skills")
    assert (run["status"], run["model_calls"]) == ("verified", 4), run
    assert ["ANTHILL_EMBEDDING_MODEL is off" in missed["detail"] for missed in stack.events(run, "recall.missed")] == [
        True
    ]

    def get(path, **query):
        return stack.api.get(f"/colonies/{run['colony_id']}/{path}", params=query)

    episodes = {episode["episode_id"]: episode for episode in get("episodes").json()["items"]}
    attempts = get("episodes", kind="attempt").json()["items"]
    assert [attempt["outcome"] for attempt in attempts] == ["unusable", "regression", "merged", "merged"]
    assert "broke test_side: assert 0 == 3" in attempts[1]["lesson"]
    assert "`return n + n` became `return n * n`" in attempts[2]["lesson"]
    chain = ["start", "task-1", "turn-1", "turn-2", "turn-3", "task-2", "turn-4"]
    assert [episodes[name]["causes"] for name in chain[1:]] == [[name] for name in chain[:-1]]
    epochs = get("episodes", kind="epoch").json()["items"]
    rounds = [episodes[name] for epoch in epochs for name in epoch["parts"]]
    assert sorted(part for one in rounds for part in one["parts"]) == sorted(chain[1:])
    assert "2 merged" in epochs[0]["summary"] and "Still failing" not in epochs[-1]["summary"]

    first, second = get("tkg", subject=SIGN, predicate="fails_with").json()["items"]
    assert (first["object_"], second["object_"]) == ("assert -2 == 0", "assert 1 == 0")
    assert (first["valid_to"], second["valid_from"]) == (attempts[2]["seq"], attempts[2]["seq"])
    assert second["valid_to"] == attempts[3]["seq"]
    assert [fact["subject"] for fact in get("tkg", predicate="fails_with", at=first["valid_to"]).json()["items"]] == [
        SIGN
    ]
    mended = get("tkg", predicate="mended_by").json()["items"]
    assert {fact["subject"]: fact["object_"] for fact in mended} == {SMALL: "turn-3", SIGN: "turn-4"}

    [skill] = stack.api.get("/skills").json()["items"]  # the first merge was rewritten, so it is not one
    assert skill["content"] == "```python\ndef area(n):\n    return max(n, 0) * n\n```"
    assert stack.events(run, "skills.reviewed")[0]["distilled"] == [skill["skill_id"]]
    assert get("memory/search", query="area").json()["error_code"] == "EMBEDDINGS_UNAVAILABLE"
    assert get("memory/search", query="area", about="task-9").json()["error_code"] == "EPISODE_NOT_FOUND"


def test_skills_are_edited_through_the_api(stack, no_skills):
    api = stack.api
    first, second = (
        api.post("/skills", json={"content": text, "trigger": "dates"}).json()["skill_id"]
        for text in ("Use <b>UTC</b>, é", "Two")
    )
    page = api.get("/skills", params={"limit": 1, "offset": 1}).json()
    assert (page["total"], [skill["content"] for skill in page["items"]]) == (2, ["Use <b>UTC</b>, é"])
    assert api.put(f"/skills/{first}", json={"content": "One"}).json() == {"skill_id": first, "status": "updated"}
    assert api.get(f"/skills/{first}").json().items() >= {"content": "One", "trigger": "dates", "pinned": True}.items()

    assert api.post("/skills", json={"content": " Two\r\n"}).json()["error_code"] == "SKILL_DUPLICATE"
    assert api.put(f"/skills/{first}", json={"content": "Two"}).json()["error_code"] == "SKILL_DUPLICATE"
    for bad in (
        {"content": " "},
        {"content": "x " * 300},
        {"content": "x", "trigger": "x" * 2001},
        {"content": "x", "success_count": 9},
    ):
        assert api.post("/skills", json=bad).status_code == 422
    lone_surrogate = api.post(
        "/skills", content=rb'{"content": "\ud800"}', headers={"Content-Type": "application/json"}
    )
    assert lone_surrogate.status_code == 422
    assert api.get("/skills", params={"limit": 201}).status_code == 422
    assert stack.client("kernel", secret=None).get("/api/v1/skills").status_code in (401, 403)

    assert api.delete(f"/skills/{second}").json()["status"] == "deleted"
    assert api.get(f"/skills/{second}").json()["error_code"] == "SKILL_NOT_FOUND"
