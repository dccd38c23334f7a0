"""How each of the society's mechanisms changes a whole run."""

from tests.harness.play import play
from tests.harness.society import all_but_last, asked_for, only, package, sources, writer
from tests.harness.stack import repository

PAIR = package(top="Uses `base`.", base="Stands alone.")
KNOWS_BASE = "can be called, from pack.py: def base()"
needs_base = writer(lambda call: asked_for(call) == "base" or KNOWS_BASE in call.prompt)


def rounds_with(run, task_id, source):
    return sorted({number for number, read in sources(run, task_id) if f"task:{source}" in read})


def test_a_caller_waits_for_its_callee_and_is_shown_its_work(stack, model):
    model.script = needs_base
    run = play(stack, PAIR, ants=2, max_rounds=1)
    assert run.status == "verified"
    assert [asked_for(call) for call in model.calls] == ["base", "top"]
    (page,) = stack.api.get(f"/colonies/{run.id}/topology/history").json()["items"]
    assert (page["round"], page["order"]) == (1, ["task-2", "task-1"])
    (edge,) = stack.api.get(f"/colonies/{run.id}/topology").json()["edges"]
    assert (edge["sender"], edge["receiver"]) == ("task-2", "task-1")
    assert "base" in edge["reason"]


def test_without_attention_or_its_heads_or_across_teams_the_caller_learns_nothing(stack, model):
    model.script = needs_base
    for request in (
        {"ants": 2, "mechanisms": {"attention": False}},
        {"ants": 2, "mechanisms": {"heads": False}},
        {"agents": [{"team_id": "red"}, {"team_id": "blue"}]},
    ):
        assert play(stack, PAIR, max_rounds=1, **request).result["failing"] == ["test_pack.py::test_0"], request


def test_work_that_does_not_help_loses_its_edge_and_seasons_move_the_bar(stack, model):
    model.script = all_but_last(stack)
    files = package(base="Stands alone.", other="Only shares the file.", last="Uses `base`.")

    def shown_in(*more):
        mechanisms = only("attention", "heads", *more)
        run = play(stack, files, ants=3, max_rounds=5, routing={"tau": 0.22}, mechanisms=mechanisms)
        return [number for number in rounds_with(run, "task-3", "task-2") if number > 1]

    assert shown_in() == [2, 3, 4, 5]
    assert shown_in("weights") == [2]
    assert shown_in("seasons") == [5]


CHAIN = package(one="Stands alone.", two="Uses `one`.", last="Uses `three`.", three="Uses `two`.")
"""Dealt to three ants, the first two build on each other's work and the third is left with `last`."""


def test_ants_that_help_each_other_form_a_faction_and_an_institution_which_dissolves(stack, model):
    model.script = all_but_last(stack)
    mechanisms = only("attention", "heads", "factions", "institutions")
    run = play(stack, CHAIN, ants=3, max_rounds=5, routing={"tau": 0.22}, mechanisms=mechanisms)
    assert run.events("factions.changed")[0]["factions"] == [["ant-1", "ant-2"]]
    assert [event["members"] for event in run.events("institution.founded")] == [["ant-1", "ant-2"]]
    assert [event["reason"] for event in run.events("institution.dissolved")] == ["it merged nothing in 3 rounds"]
    assert rounds_with(run, "task-3", "task-4") == [1, 2, 3, 4, 5]  # it calls `three`
    alike = {number for source in ("task-1", "task-2") for number in rounds_with(run, "task-3", source)}
    assert alike - {1} == {5}  # in between, the work that only shares its file was the institution's


def test_a_faction_tips_an_edge_that_would_not_be_there(stack, model):
    model.script = all_but_last(stack)
    files = package(one="Stands alone.", two="Uses `one`.", three="Uses `two`.", last="Uses `three`.")

    def heard_by_last(*more):
        run = play(stack, files, ants=2, max_rounds=2, mechanisms=only("attention", "heads", *more))
        return {source for _, read in sources(run, "task-4") for source in read}

    assert heard_by_last() == {"task:task-3"}
    assert heard_by_last("factions") > {"task:task-3"}


def test_a_contested_task_goes_to_the_ant_with_the_better_offer(stack, model):
    model.script = all_but_last(stack)
    files = package(one="Stands alone.", two="Stands alone.", last="Uses `two`.")
    run = play(stack, files, ants=2, max_rounds=4, mechanisms=only("negotiation"))
    assert run.events("tasks.allotted")[0]["holders"]["task-3"] == "ant-1"
    deal = stack.api.get(f"/colonies/{run.id}/negotiations").json()["items"][-1]
    assert (deal["proposal"]["worth"], deal["counter_offer"]["worth"], deal["winner"]) == (1, 3, "ant-2")
    assert run.events("tasks.allotted")[-1]["holders"] == {"task-3": "ant-2"}


def test_a_failing_ant_is_retuned_and_then_replaced_by_the_child_of_one_that_merged(stack, model):
    model.script = all_but_last(stack)
    files = package(base="Stands alone.", last="Never right.")
    run = play(stack, files, ants=2, max_rounds=12, seed=1, mechanisms=only("reform"), stepped=True)  # only the idle go
    assert "ant-2" in [event["ant_id"] for event in run.events("ant.retuned")]
    assert [event["ant_id"] for event in run.events("ant.died")] == ["ant-2"]
    (born,) = run.events("ant.born")
    assert (born["ant_id"], born["parent_id"]) == ("ant-3", "ant-1")
    turn = next(turn for turn in run.events("turn.opened") if (turn["ant_id"], turn["purpose"]) == ("ant-3", "fix"))
    spec = stack.api.get(f"/colonies/{run.id}/bodies/{turn['spec']}").json()
    assert spec["temperature"] == round(0.8 * born["traits"]["temperament"], 2) != 0.8
    agents = stack.api.get(f"/colonies/{run.id}/society").json()["agents"]
    assert {agent["agent_id"]: agent["alive"] for agent in agents} == {"ant-1": True, "ant-2": False, "ant-3": True}


def test_a_colony_grows_as_far_as_it_may_and_not_at_all_without_reform(stack, model):
    model.script = all_but_last(stack)
    files = package(one="Stands alone.", two="Stands alone.", last="Never right.")
    for mechanisms, ants in ((only("reform"), {"ant-1", "ant-2"}), (only(), {"ant-1"})):
        run = play(stack, files, ants=1, max_agents=2, max_rounds=4, mechanisms=mechanisms)
        assert {turn["ant_id"] for turn in run.events("turn.opened")} == ants


def test_the_command_lets_a_colony_grow(stack, model, tmp_path):
    model.script = all_but_last(stack)
    repo = repository(tmp_path / "pack", package(one="Stands alone.", two="Stands alone.", last="Never right."))
    run = stack.build(repo, "--ants", "1", "--max-ants", "2", "--max-rounds", "4", "--without", "attention,governance")
    assert {event["ant_id"] for event in stack.events(run) if event["type"] == "turn.opened"} == {"ant-1", "ant-2"}
