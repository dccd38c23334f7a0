"""Users' mistakes in the page: a double click, a closed tab, a stale choice and an incomplete file."""

import json
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

from tests.dashboard.test_in_chromium import button, colony_of, downloaded, status, tab
from tests.harness import city
from tests.harness.approvals import watched
from tests.harness.archives import amended, members_of, zipped
from tests.harness.browser import link_to
from tests.harness.git_server import git_server
from tests.harness.play import tar
from tests.harness.projects import CALC, fix_part, parts
from tests.harness.stack import wait_for, write
from tests.kernel.operations.colonies.test_whole_uploads import is_gone, newest

pytestmark = pytest.mark.needs("chromium")


def changes(page):
    """The requests that change something, from now on, by the last part of their path."""
    sent = []
    page.on("request", lambda one: one.method != "GET" and sent.append(re.sub(r".*/|\?.*", "", one.url)))
    return sent


def double_click(page, target, between):
    """The worst case: whatever the first click brings about is on show before the second, however long that takes."""
    target.click()
    spot = page.evaluate("[clicked.x, clicked.y]")
    between()
    page.mouse.move(*spot)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def note_clicks(page):
    page.add_init_script("addEventListener('mousedown', event => window.clicked = event, true)")


def operate(visit, stack, name, **options):
    page = visit(link_to(stack), **options)
    page.get_by_role("link", name="Operate").click()
    tab(page, name)
    return page


def test_a_double_click_on_a_verdict_decides_one_request(stack, model, visit):
    model.script = fix_part
    with watched(stack, parts(3), approvals=["merge"]) as run:
        first, second, third = (request["request_id"] for request in run.waiting(3))
        page = operate(visit, stack, "Approvals", prepare=note_clicks, viewport={"width": 1280, "height": 2400})
        expect(page.locator(".diff-code-insert").last).to_be_visible()
        expect(page.get_by_text("Loading", exact=True)).to_have_count(0)
        sent = changes(page)
        for verdict, request, following in (("Approve", first, second), ("Deny", second, third)):
            double_click(
                page,
                button(page, f"{verdict} {request}"),
                lambda: (
                    expect(button(page, f"{verdict} {request}")).to_have_count(0),  # noqa: B023
                    button(page, f"{verdict} {following}").click(trial=True),  # noqa: B023
                ),
            )
        assert sent == ["resolve", "resolve"] and run.pending()[0]["request_id"] == third


def test_a_card_that_moves_up_takes_no_verdict_at_first(stack, model, visit):
    model.script = fix_part
    with watched(stack, parts(2), approvals=["merge"]) as run:
        first, second = run.waiting(2)
        page = operate(visit, stack, "Approvals")
        approve = button(page, f"Approve {second['request_id']}")
        approve.evaluate(
            "it => new MutationObserver(() => window.held ||= it.disabled).observe(it, {attributes: true})"
        )
        run.decide(first, True).raise_for_status()
        expect(button(page, f"Approve {first['request_id']}")).to_have_count(0)
        expect(approve).to_be_enabled()
        assert page.evaluate("window.held")


def test_a_double_click_a_double_tap_or_a_held_key_acts_once(stack, visit):
    quiz = stack.api.post("/quizzes?paused=true", json={}).json()["colony_id"]
    page = visit(link_to(stack, quiz), prepare=note_clicks)
    expect(status(page)).to_contain_text("Paused")
    sent = changes(page)
    double_click(page, button(page, "Cut access"), lambda: button(page, "Restore access").click(trial=True))
    double_click(page, button(page, "Sweep"), lambda: button(page, "Sweep").click(trial=True))
    assert sent == ["interventions"] * 2

    page.evaluate("addEventListener('click', event => window.under = document.elementFromPoint(event.x, event.y))")
    button(page, "Honeypot").click()
    assert not page.evaluate("under.closest('button')")  # a second tap, which nothing counts, would meet no button

    button(page, "Sweep").focus()
    for _ in range(3):
        page.keyboard.down("Enter")
        button(page, "Sweep").click(trial=True)
    page.keyboard.up("Enter")
    assert sent == ["interventions"] * 4


def test_a_dialog_acts_on_the_crisis_that_was_chosen_or_says_that_it_is_over(stack, model, visit):
    model.script = city.townsfolk()
    colony_id = city.begin(stack, paused=True, lockstep=False)
    crises = f"/colonies/{colony_id}/city/crises"
    page = visit(link_to(stack, colony_id))
    expect(status(page)).to_contain_text("Paused")

    button(page, "Crisis").click()
    page.get_by_role("combobox", name="Crisis").select_option("Drought")
    stack.api.post(crises, json={"key": "drought"}).raise_for_status()
    expect(page.locator(".alarm")).to_have_text("Drought")
    expect(page.get_by_role("combobox", name="Crisis")).to_have_value("drought")
    page.get_by_role("combobox", name="Crisis").select_option("Pandemic")
    button(page, "Inject").dblclick()
    expect(page.locator(".alarm")).to_have_text("2 crises")

    button(page, "Resolve").click()
    page.get_by_role("combobox", name="Crisis").select_option("Pandemic")
    stack.api.post(f"{crises}/pandemic/resolve").raise_for_status()
    expect(page.locator(".alarm")).to_have_text("Drought")
    button(page, "End it").click()
    expect(page.get_by_role("alert")).to_contain_text("it is already over")
    assert [len(city.logged(stack, colony_id, kind)) for kind in ("crisis.began", "crisis.resolved")] == [2, 1]


def test_a_refused_source_or_a_closed_tab_leaves_no_colony(stack, visit, tmp_path):
    before, page = newest(stack), visit(link_to(stack))
    button(page, "New colony").click()
    page.get_by_label("Goal", exact=True).fill("Mend add")
    page.get_by_label("A git URL").check()
    with git_server(tmp_path) as server:
        for name in ("missing", "absent"):
            page.get_by_label("Repository URL").fill(f"http://{server.place}/{name}")
            button(page, "Start").click()
            expect(page.get_by_role("alert")).to_contain_text(name)
    assert newest(stack) == before

    page.get_by_label("A folder").check()
    page.get_by_label("Folder", exact=True).set_input_files(write(tmp_path / "calc", CALC))
    expect(page.get_by_text("2 files will be sent")).to_be_visible()
    page.evaluate(DAMAGE_THE_NEXT_SOURCE)
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_contain_text("neither")
    assert newest(stack) == before

    guardians = stack.service("anthill_guardians")
    guardians.suspend()  # so that the upload is under way for as long as the test needs
    try:
        button(page, "Start").click()
        [colony_id] = wait_for(lambda: (now := newest(stack)) != before and now)
        asked = dashboard_connections(stack)
        page.context.close()
        wait_for(lambda: dashboard_connections(stack) < asked)
    finally:
        guardians.resume()
    wait_for(lambda: is_gone(stack, colony_id))


DAMAGE_THE_NEXT_SOURCE = """() => {
  const { fetch } = window;
  window.fetch = (url, init) => {
    if (init.body instanceof FormData) {
      init.body.set("source", new Blob(["plain text"]));
      window.fetch = fetch;
    }
    return fetch(url, init);
  };
}"""


def dashboard_connections(stack):
    connections = stack.service("anthill_dashboard").net_connections()
    return sum(one.raddr.port == stack.port_base + 1 for one in connections if one.raddr)


def test_a_backup_names_the_colony_that_it_lacks_and_an_export_says_if_it_cannot_come_back(stack, visit, tmp_path):
    form = {"colony": (None, '{"task": "Mend add"}'), "source": tar(CALC)}
    colony_id = stack.api.post("/colonies/upload", files=form).json()["colony_id"]
    page = visit(link_to(stack, colony_id))
    export = members_of(stack.api.get(f"{colony_of(page)}/export").content)
    too_large = zipped(amended(export, "anthill.json", warnings=["Its log takes more than 512 MiB."]))
    page.route("**/export", lambda route: route.fulfill(body=too_large))
    button(page, "Save colony").click()
    assert downloaded(page, "Download", tmp_path).read_bytes() == too_large
    expect(page.get_by_role("alert")).to_contain_text("too large to bring back: Its log takes more than 512 MiB.")

    shutil.rmtree(stack.home / "colonies" / colony_id / "repository.git/objects")
    try:
        page = operate(visit, stack, "Backups")
        file = downloaded(page, "Download a backup", tmp_path)
        expect(page.get_by_role("alert")).to_contain_text(f"Colony {colony_id} is not in it")
        assert file.name.startswith("incomplete-")
        assert colony_id in json.loads(zipfile.ZipFile(file).read("anthill.json"))["left_out"]
    finally:
        stack.api.delete(f"/colonies/{colony_id}").raise_for_status()


def test_a_restore_names_the_back_end_that_needs_its_key(stack, model, visit, tmp_path):
    try:
        stack.api.put("/backends/locked", json={"url": f"{model.url}/locked", "key": "a-key"}).raise_for_status()
        stack.api.put("/backends/open", json={"url": f"{model.url}/open"}).raise_for_status()
        stack.api.put("/tiers/light", json={"backend": "locked", "model": "small"}).raise_for_status()
        backup = members_of(stack.api.get("/admin/backup").content)
        (file := tmp_path / "saved.backup").write_bytes(zipped(amended(backup, "anthill.json", colonies=[])))
        stack.api.delete("/routing").raise_for_status()

        page = operate(visit, stack, "Backups")
        button(page, "Restore a backup").click()
        page.get_by_label("Backup file").set_input_files(file)
        button(page, "Restore").click()
        expect(page.get_by_role("alert")).to_have_text([re.compile("^backends, locked: It needs its key")])

        stack.api.put("/backends/locked/key", json={"key": "a-key"}).raise_for_status()
        assert stack.api.post("/admin/restore", content=file.read_bytes()).json()["problems"] == []
    finally:
        stack.api.delete("/routing")
