"""A result that needs review, in the ant farm."""

import re

import pytest
from playwright.sync_api import expect

from tests.dashboard.test_in_chromium import HOSTILE, PHONE, button, status, tab
from tests.harness.agents import EDIT
from tests.harness.browser import link_to
from tests.harness.model import calling, in_turn, review, tool
from tests.harness.play import play
from tests.harness.projects import CALC, TEST

pytestmark = pytest.mark.needs("chromium")

SIX = "".join(f"\n\ndef test_{number}():\n    assert add({number}, 1) == {number + 1}\n" for number in range(5))


def test_the_evidence_has_what_is_undone_first_folds_long_lists_and_stays_text(stack, agent, visit, accessible):
    agent.reviewer = in_turn(review(f"The manual {HOSTILE}"))
    agent.script = in_turn(
        calling(EDIT, tool("submit", summary="Add.")), calling(tool("submit", summary="No.", caveat=HOSTILE))
    )
    run = play(stack, CALC | {"test_calc.py": TEST + SIX})
    page = visit(link_to(stack, run.id), **PHONE)
    expect(status(page)).to_have_text("Needs review")
    expect(page.locator(".remark")).to_have_text(run["summary"].split("\n")[0] + "See the evidence")
    told = re.escape(f"The review finds undone: The manual {HOSTILE}")
    expect(page.get_by_role("region", name="Activity")).to_contain_text(
        re.compile(f"needs_review.*nothing more.*{told}")
    )

    button(page, "See the evidence").click()
    evidence = page.get_by_role("region", name="Evidence")
    expect(evidence.locator("summary")).to_have_text(
        ["Parts of the goal left undone (1)", "Your tests that now pass (6)"]
    )
    expect(evidence.get_by_role("listitem")).to_have_text([f"The manual {HOSTILE}"])
    expect(evidence).to_contain_text(f"The ant says: {HOSTILE}")
    evidence.get_by_text("Your tests that now pass").click()
    expect(evidence.get_by_role("listitem")).to_have_count(7)
    accessible(page)

    tab(page, "Chronicle")
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("awaits a person's review.*finds work undone"))
    tab(page, "Workspace")
    page.get_by_label("Rewind", exact=True).press("Home")
    expect(evidence).to_have_count(0)
