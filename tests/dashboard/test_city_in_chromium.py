"""The city as a person uses it, on the real stack."""

import json
import threading

import pytest
from playwright.sync_api import expect

from tests.dashboard.test_in_chromium import HOSTILE, PHONE, button, colony_of, downloaded, figure, status, tab
from tests.harness.browser import link_to
from tests.harness.city import asked, play_city, townsfolk

pytestmark = pytest.mark.needs("chromium")


def loud_townsfolk(heard):
    """A skeptic holds the floor until it is `heard`, and then its reply is unusable."""

    def script(call):
        if asked(call) == "talk":
            return json.dumps({"stance": "agree", "say": HOSTILE})
        if "You are the skeptic" in call.prompt:
            heard.wait(60)
            return "No."
        return townsfolk(verdicts=["counselling"])(call)

    return script


def test_from_an_injected_crisis_to_a_scored_verdict_and_back_in_time(stack, model, visit, accessible):
    model.script = loud_townsfolk(heard := threading.Event())
    page = visit(link_to(stack))
    button(page, "New colony").click()
    tab(page, "City")
    page.get_by_label("Seed").fill("1")
    button(page, "Start").click()
    colony = colony_of(page)
    tab(page, "Councils")
    button(page, "Crisis").click()
    page.get_by_role("combobox", name="Crisis").select_option("In your own words")
    page.get_by_label("What happens").fill(HOSTILE)
    page.get_by_label("Town Council").uncheck()
    page.get_by_label("Board of Health").check()
    button(page, "Inject").click()

    roles = page.get_by_role("list", name="The five roles").get_by_role("listitem")
    expect(roles).to_contain_text(["has weighed it", "has weighed it", "Speaking", "Yet to speak", "Yet to speak"])
    expect(page.locator(".briefing")).to_contain_text(HOSTILE)
    expect(page.locator(".briefing")).to_contain_text("Lives first")
    heard.set()
    expect(page.locator(".sitting .notice")).to_contain_text("Verdict: Counselling")
    expect(roles.nth(2)).to_contain_text("Unusable reply")
    page.get_by_label("Speed", exact=True).select_option("Racing")
    expect(page.locator(".sitting .notice")).to_contain_text("Helped")
    button(page, "Resolve").click()
    button(page, "End it").click()
    expect(button(page, "Resolve")).to_be_disabled()
    stack.api.post(f"{colony}/stop").raise_for_status()
    expect(status(page)).to_have_text("Stopped")

    (debate,) = stack.api.get(f"{colony}/city/debates").json()["items"]
    tab(page, "Scorecards")
    record = page.locator(".records > li", has_text="Board of Health").locator("strong")
    expect(record).to_have_text(f"{debate['score']:.1f}")
    tab(page, "Story")
    expect(page.locator(".beat")).to_contain_text([HOSTILE, "Board of Health sat", "Counselling", "Helped", "by hand"])
    page.locator(".beat", has_text="Counselling").click()
    expect(page.locator(".beat.ahead")).to_have_count(2)
    tab(page, "Scorecards")
    expect(record).to_have_text("\N{EN DASH}")
    accessible(page)


def test_an_exported_city_shows_what_the_kernel_knows_on_a_phone(stack, model, visit, accessible, tmp_path):
    model.script = townsfolk(lambda one, other: "agree" if (one < "M") == (other < "M") else "argue")
    played = play_city(stack, "pandemic", ticks=250, budget_constraints={"max_total_tokens": 2_000_000})
    city = f"/colonies/{played.id}/city"
    graph, citizen = (stack.api.get(f"{city}/{route}").json() for route in ("graph", "citizens/imani"))
    page = visit(link_to(stack, played.id))
    tab(page, "Story")
    assert (
        json.loads(downloaded(page, "Export as JSON", tmp_path).read_text()) == stack.api.get(f"{city}/export").json()
    )
    page = visit(downloaded(page, "Export this run as one HTML file", tmp_path).as_uri(), **PHONE)

    tab(page, "Relationships")
    assert graph["factions"]
    assert graph["rivalries"]
    expect(page.locator(".faction")).to_have_count(len(graph["factions"]))
    expect(page.locator(".graph .rivals")).to_have_count(len(graph["rivalries"]))
    tab(page, "Citizens")
    button(page, "Imani Okoro").click()
    memories = page.get_by_role("list", name="Memories").locator("p").all_inner_texts()
    held = sorted(citizen["memories"], key=lambda memory: -memory["seq"])
    assert all(memory["text"].endswith(shown) for memory, shown in zip(held, memories, strict=True))
    for name in ("Citizens", "Councils", "Relationships", "Scorecards", "Story", "Chronicle"):
        tab(page, name)
        accessible(page)
    headline = stack.api.get(f"/colonies/{played.id}/chronicle").json()["headline"]
    expect(page.locator(".paper .front h3")).to_have_text(headline)
    page.get_by_role("slider", name="Rewind").fill("1")
    expect(page.locator(".paper .front h3")).not_to_have_text(headline)
    expect(figure(page, "Mean fear")).to_have_count(0)
