"""Each finding changes a whole run: the same replies, with governance on and off."""

from collections import Counter

from tests.harness.model import block
from tests.harness.projects import part_asked_for
from tests.harness.stack import wait_for

SHOP = {
    "shop.py": "def price(n):\n    return n * 3\n\n\ndef total(n):\n    return price(n) + 1\n",
    "test_shop.py": "from shop import total\n\n\ndef test_total():\n    assert total(2) == 5\n",
}
PARTS = {
    "parts.py": "def f0(): return 0\ndef f1(n): return 0\n",
    "test_parts.py": "import parts\ndef test_0():\n    assert parts.f0() == 1\n"
    "def test_1():\n    assert parts.f1(1) == 1\ndef test_1_again():\n    assert parts.f1(2) == 2\n",
}


def decided(colony):
    return [(item["round"], item["finding"], item["order"]) for item in colony.get("decisions")["items"]]


def test_a_loop_starts_afresh_and_tunnel_vision_looks_elsewhere(colony, model):
    def script(call):
        if all("Write `price`" in each.prompt or "`price` has a bug" in each.prompt for each in model.calls[-2:]):
            return block("shop.py", "def price(n):\n    return n * 2") if call.number > 5 else wrong(call)
        return wrong(call)

    def wrong(call):  # A, B, A, B, and then C, all in one function
        number = [10, 11, 10, 11, 12, 12, 12, 12][call.number]
        return block("shop.py", f"def total(n):\n    return price(n) + {number}")

    model.script = script
    off = colony(SHOP, max_rounds=8).start()
    assert off.result()["status"] == "budget_exhausted" and not decided(off)
    without, model.calls = model.calls, []

    on = colony(SHOP, "governance", max_rounds=8).start()
    assert on.result()["status"] == "verified"
    assert decided(on) == [(4, "loop", "start_afresh"), (6, "tunnel_vision", "look_elsewhere")]
    assert [call.prompt for call in model.calls[:4]] == [call.prompt for call in without[:4]]
    assert all("in full, so that" in call.prompt for call in model.calls[4:6])
    assert not all("in full, so that" in call.prompt for call in without[4:6])

    log = {event["seq"]: event for event in on.log()}
    for found, order in zip(on.log("task.diagnosed"), on.log("task.ordered"), strict=True):
        assert {log[seq]["type"] for seq in found["evidence"]} == {"candidate.rejected"}
        assert (found["cause"], order["cause"]) == (found["evidence"][-1], found["seq"])
    assert "shop.py::total" in found["reason"] and "shop.py::price" in order["reason"]


def test_convergence_is_sampled_more_freely_and_a_stalled_task_yields(colony, model):
    def play(*switches):
        model.calls, asked = [], Counter()

        def script(call):
            asked[part := part_asked_for(call)] += 1
            if part == 1 and asked[1] == 7:  # half of it, which leaves a fresh task
                return block("parts.py", "def f1(n): return 1")
            if part == 0 and asked[0] == 7:
                wait_for(lambda: run.get()["checks_passing"], 300)
            return "No idea." if part == 0 and asked[0] in (1, 3, 5) else f"Hm, {call.number}."

        model.script = script
        run = colony(PARTS, *switches, max_rounds=None)
        run.start()
        wait_for(lambda: asked[0] >= 9, 300)
        run.stack.api.post(f"{run.path}/stop")
        run.result()
        parts = "".join(str(part_asked_for(call)) for call in model.calls)
        return run, parts, [call.body["temperature"] for call in model.calls if part_asked_for(call) == 0]

    _, evenly, usual = play()
    on, parts, heats = play("governance")
    assert decided(on)[:2] == [(5, "convergence", "diversify"), (8, "stall", "yield")]
    assert [n for n in range(9) if heats[n] != usual[n]] == [5, 6, 7] and min(heats[5:8]) > max(usual)
    assert "111" not in evenly and parts.split("0")[8] == "1" * 5  # four rounds alone, then first in the next
