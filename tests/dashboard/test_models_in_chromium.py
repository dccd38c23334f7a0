"""What the ant farm says when a colony's model server, or a model's price, changes."""

import pytest
from playwright.sync_api import expect

from tests.harness.browser import link_to
from tests.harness.model import in_turn
from tests.harness.moved import started_elsewhere
from tests.harness.play import play
from tests.harness.projects import CALC, FIX

pytestmark = pytest.mark.needs("chromium")


def test_a_colony_names_its_old_and_new_address_and_a_button_allows_the_new(stack, model, visit, accessible):
    with started_elsewhere(stack, "moved-in-the-farm") as other:
        page = visit(link_to(stack))
        page.get_by_role("listitem").filter(has_text="Waits for you").get_by_role("link").click()
        notice = page.get_by_role("alert").filter(has_text=model.url)
        expect(notice).to_contain_text(f"anthill colony allow moved-in-the-farm {other.url}")
        accessible(page)
        assert not other.calls
        notice.get_by_role("button", name="Allow the new address").click()
        expect(page.locator(".goal [role=status]")).to_have_text("Verified")
        expect(notice).to_have_count(0)
    assert (len(other.calls), model.calls) == (1, [])


def test_a_price_saved_for_one_tier_is_shown_and_charged_for_all_that_share_its_model(stack, model, visit):
    model.script = in_turn(FIX)
    try:
        for tier in ("balanced", "heavy"):
            choice = {"backend": "default", "model": "scripted", "usd_per_million": [1, 1]}
            stack.api.put(f"/tiers/{tier}", json=choice).raise_for_status()
        page = visit(link_to(stack))
        page.get_by_role("link", name="Settings").click()
        balanced, heavy = (page.get_by_role("form", name=f"{tier} tier") for tier in ("Balanced", "Heavy"))
        expect(balanced).to_contain_text("It shares this model and its price with the heavy tier.")
        balanced.locator("summary").click()
        for side in ("Prompt price", "Reply price"):
            balanced.get_by_label(side).fill("5")
        balanced.get_by_role("button", name="Save").click()
        expect(heavy.locator("summary")).to_contain_text("$5 in, $5 out")
        run = play(stack, CALC)
        assert run["usd"] == pytest.approx(5 * run["tokens"] / 10**6)
    finally:
        stack.api.delete("/routing").raise_for_status()
