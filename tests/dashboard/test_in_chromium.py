"""The ant farm as a person uses it, on the real stack."""

import json
import re
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from tests.harness.browser import link_to
from tests.harness.git_server import git_server
from tests.harness.life import is_proposal
from tests.harness.model import Reply, ScriptedModel, block, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, FIXED, WRONG, fix_part, parts
from tests.harness.society import package, writer
from tests.harness.stack import PYTEST, SECRET, git, repository, wait_for, write

pytestmark = pytest.mark.needs("chromium")

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
ODD_FILE = "<img src=x onerror=alert(3)> é.txt"
PHONE = {"viewport": {"width": 390, "height": 800}}
VIEWS = ["Farm", "Board", "Ants", "Topology", "Society", "Charts", "Baseline", "Workspace", "Documents", "Chronicle"]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def figure(page, name):
    return page.locator(".figures > div", has_text=name).locator("dd")


def status(page):
    return page.locator(".goal [role=status]")


def downloaded(page, name, folder):
    with page.expect_download() as download:
        button(page, name).click()
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


def colony_of(page):
    page.wait_for_url(re.compile("#/colonies/"))
    return f"/colonies/{page.url.rpartition('/')[2]}"


def test_from_a_folder_to_a_verified_branch_with_markup_shown_as_text(stack, model, visit, accessible, tmp_path):
    model.script = in_turn(WRONG, f"{HOSTILE}\n" + block("calc.py", f"{FIXED[:-1]}  # {HOSTILE}"))
    files = CALC | {ODD_FILE: HOSTILE, ".gitignore": "\ufeff*.log\r\n", "debug.log": "x", ".env": "KEY=1"}
    nested = {"a [b]/.gitignore": "!kept.log\n/top.txt\nlib/\n", "a [b]/lib/.gitignore": "!in.txt", "~$lock.docx": "x"}
    files |= nested | dict.fromkeys(["a [b]/x/kept.log", "a [b]/top.txt", "a [b]/x/top.txt", "a [b]/lib/in.txt"], "x")
    page = visit(link_to(stack), toured=False)
    for name in ("Next", "Next", "Next", "Done", "New colony"):
        button(page, name).click()
    page.get_by_label("Goal", exact=True).fill(f"Mend add {HOSTILE}")
    page.get_by_label("Check", exact=True).fill(PYTEST)
    page.get_by_label("Ants").fill("1")
    button(page, "Start").click()
    expect(page.get_by_role("alert")).to_have_text("Choose a folder first.")
    page.get_by_label("Folder", exact=True).set_input_files(write(tmp_path / "my project", files))
    expect(page.get_by_text("7 files will be sent")).to_be_visible()
    accessible(page)
    button(page, "Start").click()

    expect(status(page)).to_have_text("Verified")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Mend add {HOSTILE}")
    expect(figure(page, "Checks passing")).to_have_text("1 of 1")
    expect(page.get_by_text("The farm cannot be drawn")).to_be_visible()
    assert "login=" not in page.url and SECRET not in page.evaluate("JSON.stringify(localStorage)")

    def read_the_ants_turn(page):
        tab(page, "Ants")
        button(page, "ant-1").click()
        inspector = page.get_by_role("region", name="Inspector")
        expect(inspector.locator(".diff-code-insert")).to_have_text(f"    return a + b  # {HOSTILE}")
        for name, text in {"Prompt": f"Mend add {HOSTILE}", "Reply": f"{HOSTILE} calc.py", "Check": "1 passed"}.items():
            tab(page, name)
            expect(inspector.get_by_role("tabpanel")).to_contain_text(text)
        page.keyboard.press("Escape")

    def rewind_to_the_rejection(page):
        page.get_by_label("Filter the activity").select_option("problems")
        page.get_by_role("button", name="candidate-1 was rejected").click()
        expect(page.get_by_role("list", name="Causes")).to_contain_text(
            re.compile("reached the gate.*ant-1 started on.*task-1 posted")
        )
        button(page, "Rewind to here").click()
        expect(status(page)).to_have_text("Running")
        expect(figure(page, "Checks passing")).to_have_text("0 of 1")
        page.get_by_label("Rewind", exact=True).press("Home")
        expect(status(page)).to_have_text("Created")
        page.get_by_label("Replay speed").select_option("64")
        button(page, "Replay").click()
        expect(status(page)).to_have_text("Verified")
        assert page.locator("#root script, #root img[src=x]").count() == 0

    read_the_ants_turn(page)
    rewind_to_the_rejection(page)

    tab(page, "Charts")
    spent = figure(page, "Tokens").inner_text().split()[0]
    change = page.get_by_role("table", name="Cost per change").get_by_role("row").nth(1)
    expect(change.get_by_role("cell")).to_have_text([re.compile("test_add"), "2", spent, "no price"])

    tab(page, "Workspace")
    tab(page, "Files")
    button(page, ODD_FILE).click()
    expect(page.get_by_role("group", name=ODD_FILE)).to_have_text(HOSTILE)
    assert "+    return a + b" in downloaded(page, "Patch", tmp_path).read_text()
    names = {name.rpartition("/")[2] for name in zipfile.ZipFile(downloaded(page, "ZIP", tmp_path)).namelist()}
    assert names - {""} == {*CALC, ODD_FILE, ".gitignore", "kept.log", "top.txt"}
    git(tmp_path, "clone", "-q", downloaded(page, "Branch", tmp_path), "result")
    assert "a + b" in (tmp_path / "result/calc.py").read_text()

    exported = visit(downloaded(page, "Export this run as one HTML file", tmp_path).as_uri(), offline=True)
    expect(exported.get_by_role("heading", level=1)).to_have_text(f"Mend add {HOSTILE}")
    read_the_ants_turn(exported)
    rewind_to_the_rejection(exported)


def test_steering_a_colony_from_a_git_url(stack, model, visit, tmp_path):
    def script(call):
        if "response_format" in call.body:
            is_verdict = "action" in call.body["response_format"]["json_schema"]["schema"]["properties"]
            return json.dumps({"action": "widen", "reason": "Look further."} if is_verdict else {"say": HOSTILE})
        return FIX if "Use a plus sign" in call.prompt else Reply(WRONG, seconds=600 * hanging.is_set())

    model.script, hanging = script, threading.Event()
    repository(tmp_path / "calc", CALC)
    page = visit(link_to(stack))
    button(page, "New colony").click()
    page.get_by_label("Goal", exact=True).fill("Mend add")
    page.get_by_label("Check", exact=True).fill(PYTEST)
    page.get_by_label("Ants").fill("1")
    page.get_by_label("Start paused").check()
    page.get_by_label("A git URL").check()
    with git_server(tmp_path) as server:
        page.get_by_label("Repository URL").fill(f"http://{server.place}/missing")
        button(page, "Start").click()
        expect(page.get_by_role("alert")).to_be_visible()
        page.get_by_label("Repository URL").fill(f"http://{server.place}/calc")
        button(page, "Start").click()
        colony = colony_of(page)

    expect(figure(page, "Phase")).to_have_text("Before decompose")
    button(page, "Step one phase").click()
    expect(figure(page, "Phase")).to_have_text("Before attend")
    button(page, "Inject a conflict").click()
    page.get_by_label("What is in dispute").fill("It is the sign.")
    button(page, "Call a council").click()
    button(page, "Step one round").click()
    expect(figure(page, "Phase")).to_have_text("Before decompose")
    page.get_by_label("Speed", exact=True).select_option("Brisk")
    wait_for(lambda: stack.api.get(colony).json()["pace"] == 0.5)
    page.get_by_label("Speed", exact=True).select_option("Full speed")

    hanging.set()
    button(page, "Resume").click()
    tab(page, "Society")
    expect(page.get_by_role("tabpanel", name="Society")).to_contain_text(
        re.compile(f"Skeptic{re.escape(HOSTILE)}.*Widen. Look further.")
    )
    for name, text in {
        "Knowledge graph": "fails with",
        "Decisions": "Widen, for task-1",
        "Episodes": "test_add",
    }.items():
        tab(page, name)
        expect(page.get_by_role("tabpanel", name=name)).to_contain_text(text)
    tab(page, "Ants")
    page.locator(".roster").get_by_role("button", name="ant-1").click()
    expect(page.get_by_role("region", name="Inspector")).to_contain_text(
        re.compile("It is attempting task-1.*reading the prompt")
    )

    button(page, "Guide").click()
    page.get_by_role("textbox", name="Guidance").fill("Use a plus sign.")
    for name in ("Send", "Stop", "Stop it"):
        button(page, name).click()
    expect(status(page)).to_have_text("Stopped")
    button(page, "Extend").click()
    button(page.get_by_role("dialog"), "Extend").click()
    expect(status(page)).to_have_text("Verified")
    expect(figure(page, "Tokens")).to_contain_text("of 150,000")

    model.script = in_turn(FIX)
    tab(page, "Baseline")
    button(page, "Run the baseline").click()
    expect(page.get_by_role("row", name="Status").get_by_text("Verified")).to_have_count(2)


def test_with_a_key_of_ones_own_a_merge_is_approved_and_the_colony_saved_destroyed_and_imported(
    stack, model, visit, tmp_path
):
    model.script = in_turn(FIX)
    admin = visit(link_to(stack))
    admin.get_by_role("link", name="Operate").click()
    tab(admin, "Keys")
    button(admin, "New key").click()
    for label in ("Name", "Owner"):
        admin.get_by_role("dialog").get_by_label(label, exact=True).fill("browsing")
    admin.get_by_role("dialog").get_by_label("Role", exact=True).select_option("operate")
    button(admin, "Make the key").click()
    key = admin.get_by_label("The key", exact=True).input_value()
    button(admin, "Done").click()

    page = visit(link_to(stack).partition("#")[0])
    page.get_by_label("Or paste the secret").fill(key)
    for name in ("Log in", "Start the first colony"):  # it sees nobody else's
        button(page, name).click()
    expect(page.get_by_role("dialog").get_by_role("tab")).to_have_text(["Build", "Quiz", "City"])
    page.get_by_label("Goal", exact=True).fill("Mend add")
    page.get_by_label("Check", exact=True).fill(PYTEST)
    page.get_by_label("Folder", exact=True).set_input_files(write(tmp_path / "calc", CALC))
    expect(page.get_by_text("2 files will be sent")).to_be_visible()
    page.get_by_text("More options").click()
    page.get_by_label("Merges").check()
    button(page, "Start").click()
    colony_of(page)
    page.get_by_role("link", name="1 waiting for approval").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("return a + b")
    page.get_by_role("button", name=re.compile("^Approve")).click()
    expect(page.get_by_text("Nothing waits for approval")).to_be_visible()
    page.go_back()
    expect(status(page)).to_have_text("Verified")

    button(page, "Save colony").click()
    saved = downloaded(page, "Download", tmp_path)
    for name in ("Destroy", "Destroy it", "Import colony"):
        button(page, name).click()
    page.get_by_label("Exported file").set_input_files(saved)
    button(page, "Import").click()
    expect(status(page)).to_contain_text("Verified")
    for name in ("Revoke browsing", "Revoke"):
        button(admin, name).click()
    expect(page.get_by_label("Or paste the secret")).to_be_visible()


def test_a_reload_and_a_kernel_restart_lose_and_repeat_nothing_for_two_viewers(stack, model, visit, tmp_path):
    going = threading.Event()
    model.script = lambda call: (call.number == 0 or going.wait(120)) and fix_part(call)
    process = stack.begin(repository(tmp_path, parts(3)), "--ants", "1")
    colony = process.stderr.readline().split()[1]
    sent = []  # the page would hide a repeat, so the socket is watched too

    def overhear(page):
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda text: sent.append(json.loads(text)["seq"]))
        )

    by_socket = visit(link_to(stack, colony), prepare=overhear)
    by_stream = visit(link_to(stack, colony), prepare=lambda page: page.add_init_script(NO_SOCKETS))
    for page in (by_socket, by_stream):
        expect(figure(page, "Checks passing")).to_have_text("1 of 3")
    by_stream.reload()
    expect(figure(by_stream, "Checks passing")).to_have_text("1 of 3")
    stack.service("anthill_kernel").kill()
    expect(by_socket.get_by_text("The connection is lost")).to_be_visible()
    going.set()

    run = stack.finish(process)
    whole = list(range(len(stack.events(run)), 0, -1))
    for page in (by_socket, by_stream):
        expect(status(page)).to_have_text("Verified")
        page.get_by_label("Filter the activity").select_option("everything")
        expect(page.locator(".lines li")).to_have_count(len(whole))
        assert page.locator(".lines li").evaluate_all("rows => rows.map(row => +row.dataset.seq)") == whole
    assert run["colony_id"] == colony and sent == list(range(sent[0], whole[0] + 1))


# As behind a proxy that refuses to upgrade.
NO_SOCKETS = "window.WebSocket = class { constructor() { setTimeout(() => this.onclose()) } close() {} }"


def test_every_view_suits_a_keyboard_a_phone_and_axe(stack, model, visit, accessible):
    model.script = writer()
    run = play(stack, package(first="Its name.", second="Like `first`, its name."), ants=2)
    page = visit(link_to(stack).partition("#")[0], **PHONE)
    page.get_by_label("Or paste the secret").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("neither this stack's secret")
    accessible(page)
    page.get_by_label("Or paste the secret").fill(SECRET)
    page.keyboard.press("Enter")
    expect(newest := page.locator(".colonies li").first).to_contain_text(re.compile(f"Verified{run.id}.*2 of 2 checks"))
    accessible(page)
    newest.get_by_role("link").press("Enter")

    page.get_by_role("tab", name="Farm").focus()
    for name in VIEWS:
        expect(page.get_by_role("tab", name=name)).to_be_focused()
        expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
        if name == "Topology":
            expect(page.locator(".react-flow__edge")).not_to_have_count(0)
        accessible(page)
        page.keyboard.press("ArrowRight")
    tab(page, "Board")
    (card := page.get_by_role("button", name="Make test_0 pass").first).press("Enter")
    expect(page.get_by_role("heading", name=re.compile("^task-"))).to_be_focused()
    accessible(page)
    page.keyboard.press("Escape")
    expect(card).to_be_focused()

    for name, text in {"Apps": "What ants have built", "Settings": "Connected", "Skills": "Verified work"}.items():
        page.get_by_role("link", name=name, exact=True).press("Enter")
        expect(page.get_by_role("main")).to_contain_text(text)
        accessible(page)
    page.get_by_role("link", name="Operate").press("Enter")
    for name in ("System", "Approvals", "Webhooks", "Tools", "Keys", "Backups"):
        tab(page, name)
        expect(
            page.get_by_role("tabpanel", name=name).get_by_role("heading").or_(page.locator(".empty")).first
        ).to_be_visible()
        accessible(page)
        expect(page.get_by_role("alert")).to_have_count(0)
    page.goto(f"{page.url.partition('#')[0]}#/colonies/nobody")
    expect(page.get_by_role("alert")).to_have_text("There is no colony nobody.")


def test_a_key_is_not_kept_in_the_browser_and_prompts_models_and_seeds_reach_the_run(stack, model, visit, tmp_path):
    page, key = visit(link_to(stack)), "sk-typed-in-the-page"
    page.get_by_role("link", name="Settings").click()
    second = ScriptedModel()  # a key belongs to an address, so the shared one's must not get it
    try:
        button(page, "Add a back end").click()
        dialog = page.get_by_role("dialog")
        for label, text in {"Name": "second", "Base URL": second.url, "API key": key}.items():
            dialog.get_by_label(label, exact=True).fill(text)
        button(page, "Save and test").click()
        expect(page.get_by_role("article", name="Back end second")).to_contain_text(
            re.compile("Connected.*Key stored", re.S)
        )
        assert (
            key
            not in page.evaluate(
                "JSON.stringify([localStorage, sessionStorage, document.cookie, [...document.querySelectorAll('input')].map(input => input.value)])"
            )
            + page.content()
        )

        page.get_by_role("textbox", name="Coder's prompt").fill("Be brief, {{ please }}.")
        button(page, "Save prompt").click()
        wait_for(lambda: stack.api.get("/prompts/coder").json()["edited"])
        button(page, "Give a caste a model").click()
        dialog.get_by_label("Back end").select_option("second")
        dialog.get_by_label("Model", exact=True).fill("scripted")
        button(dialog, "Save").click()
        castes = page.get_by_role("list", name="Castes with a model of their own")
        expect(castes).to_contain_text("Coder uses scripted on second")
        model.script = second.script = in_turn(FIX)
        assert play(stack, CALC, seed=7).status == "verified" and not model.calls
        assert second.calls[0].body["messages"][0]["content"] == "Be brief, {{ please }}."

        button(page, "New colony").click()
        page.get_by_text("More options").click()
        asked = {"Goal": "Make the tests pass", "Check": PYTEST, "Ants": "1"}
        for label, text in (asked | {"Model": "balanced", "Seed": "7", "Population cap": "3"}).items():
            dialog.get_by_label(label, exact=True).fill(text)
        page.get_by_label("Folder", exact=True).set_input_files(write(tmp_path / "calc", CALC))
        expect(page.get_by_text("2 files will be sent")).to_be_visible()
        button(page, "Start").click()
        expect(status(page)).to_have_text("Verified")
        assert model.calls[0].body["seed"] == second.calls[0].body["seed"]
        (created,) = stack.api.get(f"{colony_of(page)}/timeline?type=colony.created").json()["items"]
        assert created["payload"]["request"]["max_agents"] == 3

        page.get_by_role("link", name="Settings").click()
        button(page, "Reset the coder's model").click()
        expect(castes).to_have_text("Every caste uses its tier.")
    finally:
        stack.api.delete("/routing")
        stack.api.delete("/prompts/coder")
        second.close()


def test_a_life_colony_starts_with_its_ants_and_budget_and_a_second_is_refused(stack, model, visit):
    model.script = in_turn(Reply(seconds=600))
    page = visit(link_to(stack))

    def start():
        button(page, "New colony").click()
        tab(page, "Life")
        page.get_by_role("dialog").get_by_label("Ants").fill("3")
        page.get_by_label("Token budget").fill("40000")
        button(page, "Start").click()

    start()
    colony = colony_of(page)
    try:
        expect(figure(page, "Tokens")).to_contain_text("of 40,000")
        wait_for(lambda: sum(map(is_proposal, model.calls)) == 3)
        start()
        expect(page.get_by_role("alert")).to_contain_text(f"Stop {colony.rpartition('/')[2]} first.")
    finally:
        stack.settle()
        stack.api.delete(colony).raise_for_status()


def test_the_meadow_draws_a_crowd_in_as_few_calls_as_a_pair(stack, launch, visit):
    drawing, calls = launch(webgl=True), []
    for ants in (2, 512):
        colony = stack.api.post("/colonies", json={"task": "Wait", "agents": [{}] * ants}).json()["colony_id"]
        page = visit(link_to(stack, colony), drawing, reduced_motion="reduce", **PHONE)
        calls.append(int(page.locator("canvas[data-draw-calls]").get_attribute("data-draw-calls")))
    assert 0 < calls[1] <= calls[0] <= 40
    button(page, "Legend").click()
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("Conway.*scenery|scenery.*Conway", re.I | re.S))
