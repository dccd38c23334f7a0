"""An agent in the ant farm: the form's mode, and its transcript live, rewound and exported."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.dashboard.test_in_chromium import HOSTILE, button, colony_of, downloaded, figure, status, tab
from tests.harness.browser import link_to
from tests.harness.model import AGENT_PROPS, calling, tool
from tests.harness.projects import CALC
from tests.harness.stack import PYTEST, wait_for, write

pytestmark = pytest.mark.needs("chromium")

READS = 14


def test_an_agents_transcript_grows_live_and_is_whole_in_an_export(stack, model, visit, accessible, tmp_path):
    def script(call):
        if call.step == 0:
            return calling(tool("read", path="notes/0.txt"), tool("write", path="plan.txt", content="Read the notes"))
        if call.step < READS:
            return calling(tool("read", path=f"notes/{call.step}.txt"), reasoning=f"Thought {call.step} {HOSTILE}")
        assert guided.wait(120)
        old, new = ("a - b", "a * b") if call.step == READS + 1 else ("a * b", "a + b")
        change = tool("edit", path="calc.py", old_string=old, new_string=new), tool("submit", summary=HOSTILE)
        return calling(tool("search", pattern=HOSTILE)) if call.step == READS else calling(*change)

    model.props, model.script, guided = AGENT_PROPS, script, threading.Event()
    notes = {f"notes/{number}.txt": f"Note {number} {HOSTILE}" for number in range(READS)}
    page = visit(link_to(stack))
    button(page, "New colony").click()
    page.get_by_label("Goal", exact=True).fill("Mend add")
    page.get_by_label("Check", exact=True).fill(PYTEST)
    page.get_by_label("Mode", exact=True).select_option("agent")
    page.get_by_label("Folder", exact=True).set_input_files(write(tmp_path / "calc", CALC | notes))
    button(page, "Start").click()
    colony = colony_of(page)
    wait_for(lambda: len(model.calls) > READS)
    expect(page.get_by_title("Chosen as it was asked for")).to_have_text("Agent mode")
    expect(figure(page, "Tokens")).to_have_text(re.compile(r"^[1-9][\d,]* of 6,553,600"))

    def open_ant(page):
        tab(page, "Ants")
        page.locator(".roster").get_by_role("button", name="ant-1").click()
        return page.get_by_role("list", name="Steps").get_by_role("listitem")

    expect(page.get_by_role("region", name="Activity")).to_contain_text(f"ant-1 step {READS}: read notes/")
    rows, inspector = open_ant(page), page.get_by_role("region", name="Inspector")
    expect(inspector).to_contain_text(re.compile(f"Step {READS}: read notes/.*{READS} steps.*reading the prompt"))
    expect(rows).to_have_count(12)
    rows.last.locator("summary").click()
    said = [f"Thought {READS - 1} {HOSTILE}", f"path: notes/{READS - 1}.txt", f"Note {READS - 1} {HOSTILE}"]
    expect(rows.last.locator("pre")).to_contain_text(said)
    accessible(page)
    tab(page, "Diff")
    expect(inspector.locator(".diff-code-insert")).to_have_text("Read the notes")
    tab(page, "Transcript")

    stack.api.post(f"{colony}/intervene", json={"hint": "Mind the sign."}).raise_for_status()
    guided.set()
    expect(status(page)).to_have_text("Verified")

    def read_it_all(page, rows):
        button(page, "Show from the start").click()
        reads = [f"read notes/{number}.txt" for number in range(READS)]
        rest = ["search", "Mind the sign.", "edit calc.py", "The gate's answerNot accepted", f"submit {HOSTILE}"]
        expect(rows).to_have_text([re.compile(re.escape(text)) for text in ["First prompt", *reads, *rest]])
        page.get_by_label("Search the transcript").fill("THOUGHT 3")
        expect(rows).to_have_text([re.compile("^4read notes/3.txt")])
        page.get_by_label("Search the transcript").fill("")
        assert page.locator("#root script, #root img[src=x]").count() == 0

    read_it_all(page, rows)
    exported = visit(downloaded(page, "Export this run as one HTML file", tmp_path).as_uri(), offline=True)
    read_it_all(exported, open_ant(exported))

    third = stack.api.get(f"{colony}/timeline?type=turn.stepped").json()["items"][2]["seq"]
    page.get_by_label("Rewind", exact=True).fill(str(third))
    expect(rows).to_have_count(1 + 3)
