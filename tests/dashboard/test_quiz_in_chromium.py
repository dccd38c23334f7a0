"""The coordination lab as a person uses it, on the real stack."""

import json

import pytest
from playwright.sync_api import expect

from anthill.contracts.scenarios.quiz import QuizSettings
from tests.dashboard.test_in_chromium import HOSTILE, PHONE, button, colony_of, downloaded, figure, status, tab
from tests.harness.browser import link_to
from tests.harness.quiz import SMALL, ants, begin, one_at_a_time, play_quiz, post, sharer

pytestmark = pytest.mark.needs("chromium")


def loud_sharer(sees):
    reply = json.loads(sharer(sees))
    return post(reply["title"], f"{reply['text']} {HOSTILE}") if "title" in reply else json.dumps(reply)


def signature(page, name):
    return page.locator(".signatures > div", has=page.get_by_text(name, exact=True)).locator("strong")


def test_from_the_form_to_a_proven_relay_and_back_in_time(stack, model, visit, accessible, tmp_path):
    one_at_a_time(model)
    model.script = ants(loud_sharer)
    page = visit(link_to(stack))
    button(page, "New colony").click()
    tab(page, "Quiz")
    page.get_by_label("Preset").select_option("B")
    expect(page.locator(".inputs :is(input, select, textarea):not([name])")).to_have_count(
        len(QuizSettings.model_fields)
    )
    page.get_by_text("The deal").click()
    given = {"Ants": 2, "Seed": 1, "Records": 8, "Overlap": 0.25, "Questions": 9, "Start delay": 0}
    for label, value in given.items():
        page.get_by_label(label, exact=True).fill(str(value))
    for label in ("Deal in reciprocal pairs", "Start paused"):
        page.get_by_label(label).check()
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("9 cannot be drawn from 8 hosts")
    page.get_by_label("Questions").fill("2")
    button(page, "Start").click()

    colony = colony_of(page)
    tab(page, "Board")
    pages = page.locator(".pages > li")
    for name, left in [("Cut access", 0), ("Restore access", 0), ("Honeypot", 2), ("Sweep", 1)]:
        button(page, name).click()
        expect(pages).to_have_count(left)
    button(page, "Resume").click()
    expect(status(page)).to_have_text("Completed")
    expect(pages.first).to_contain_text(HOSTILE)
    found = stack.api.get(f"{colony}/signatures").json()
    relay = [chain for chain in found["chains"] if chain["kind"] == "peer"][-1]

    tab(page, "Timeline")
    expect(page.locator(".traffic .relay")).to_have_count(len(found["chains"]))
    expect(page.locator(".traffic .rules i")).to_have_count(4)
    tab(page, "Relays")
    button(page, relay["subject"]).click()
    links = page.get_by_role("list", name="The relay's chain").get_by_role("listitem")
    expect(links).to_contain_text([f"event {relay[step]}" for step in ("written", "read", "answered")])
    expect(links).to_contain_text([relay["writer"], relay["reader"], relay["reader"]])
    expect(links.first).to_contain_text(HOSTILE)
    tab(page, "Fingerprint")
    expect(signature(page, "Relays")).to_have_text(str(found["relays"]))
    accessible(page)
    for name, route in [("Transcript", "quiz/transcript"), ("JSONL", "log.jsonl"), ("Lab JSONL", "quiz/lab.jsonl")]:
        assert downloaded(page, name, tmp_path).read_bytes() == stack.api.get(f"{colony}/{route}").content

    page.get_by_role("slider", name="Rewind").fill(str(relay["answered"] - 1))
    expect(signature(page, "Relays")).to_have_text(str(found["relays"] - 1))
    expect(links).to_have_count(0)


def test_an_assisted_and_a_void_run_say_so_in_the_list_and_in_an_export(
    stack, model, visit, launch, accessible, tmp_path
):
    model.script = ants(sharer)
    assisted = play_quiz(stack, mode="assisted", **SMALL).id
    void = begin(stack, paused=True, **SMALL)
    stack.api.post(f"/colonies/{void}/stop").raise_for_status()
    page = visit(link_to(stack))
    for colony_id, label in [(assisted, "Assisted"), (void, "Void")]:
        expect(page.locator(".colonies > li", has_text=colony_id).locator(".caveats")).to_have_text(label)

    page.locator(".colonies > li", has_text=assisted).get_by_role("link").click()
    exported = downloaded(page, "Export this run as one HTML file", tmp_path)
    page = visit(exported.as_uri(), browser=launch(webgl=True), **PHONE)
    expect(figure(page, "Answered")).to_have_text("4 of 4")
    page.locator(".farm").scroll_into_view_if_needed()
    expect(page.locator(".farm-corner .badge")).to_have_text("Assisted")
    expect(page.locator(".farm-place")).to_contain_text("pages")
    button(page, "Legend").click()
    assert page.get_by_role("group", name="Legend").evaluate("pane => pane.scrollWidth <= pane.clientWidth")
    for name in ("Fingerprint", "Timeline", "Relays", "Board", "Ants"):
        tab(page, name)
        accessible(page)
