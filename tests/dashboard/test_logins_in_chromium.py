"""Links, Log out and passwords, in the page."""

import base64
import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.harness.browser import link_to
from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX

pytestmark = pytest.mark.needs("chromium")


def test_a_used_link_serves_only_the_browser_that_is_logged_in_and_log_out_ends_its_session(stack, visit):
    colony_id = stack.api.post("/colonies", json={"task": "Wait for a visitor"}).json()["colony_id"]
    link = link_to(stack, colony_id)
    page = visit(link)
    expect(page.get_by_role("heading", level=1)).to_have_text("Wait for a visitor")
    page.goto(link.partition("#")[0] + "health")
    page.goto(link)
    expect(page.get_by_role("heading", level=1)).to_have_text("Wait for a visitor")
    expect(visit(link).get_by_text("That link has been used")).to_contain_text("anthill farm")

    token = page.evaluate("localStorage.getItem('anthill.session')")
    with page.expect_response(lambda answer: answer.request.method == "DELETE"):
        page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Or paste the secret")).to_be_visible()
    expect(page.get_by_text("That link has been used")).to_have_count(0)
    with stack.client("dashboard", None) as dashboard:
        assert dashboard.get("/api/v1/colonies", headers={"Authorization": f"Bearer {token}"}).status_code == 401


def test_the_exported_page_has_no_password_of_the_set_up(stack, model, visit):
    model.script, password = in_turn(FIX), "plan" + "ted-7Q"
    run = play(stack, CALC, setup=f'echo https://u:{password}@host; rm -r "$VIRTUAL_ENV"')
    page = visit(link_to(stack, run.id))
    with page.expect_download() as download:
        page.get_by_role("button", name="Export this run as one HTML file").click()
    packed = re.search(r'id="run"[^>]*>([^<]*)', download.value.path().read_text())[1]
    recording = gzip.decompress(base64.b64decode(packed)).decode()
    assert "echo https://[hidden-password]@host" in recording and password not in recording
