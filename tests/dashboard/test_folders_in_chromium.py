"""A folder goes in through the ant farm without its secrets, and the work comes back by the command on show."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.anthill.selection.samples import KEY
from tests.dashboard.test_in_chromium import button, colony_of, downloaded, status, tab
from tests.harness.browser import link_to
from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, fix_part, part_asked_for, parts
from tests.harness.stack import PYTEST, repository, write

pytestmark = pytest.mark.needs("chromium")


def test_a_subfolder_goes_in_without_its_secrets_and_a_reuse_brings_all_the_work(
    stack, model, visit, accessible, tmp_path
):
    folder = repository(tmp_path / "repo", {f"part/{name}": text for name, text in parts(2).items()}) / "part"
    others = [".envrc", "venv/a.py", "py3/pyvenv.cfg", "py3/a.py", ".mypy_cache/a.json", "test.key"]
    write(folder, dict.fromkeys(others, "x") | {"deploy.txt": KEY})
    write(folder, {".gitattributes": "*.py text\r\nvault/** diff=git-crypt filter=git-crypt\r\n", "vault/a": "plain"})
    model.script = lambda call: "No." if part_asked_for(call) else fix_part(call)
    page = visit(link_to(stack))
    button(page, "New colony").click()
    page.get_by_label("Goal", exact=True).fill("Mend the parts")
    page.get_by_label("Check", exact=True).fill(PYTEST)
    page.get_by_label("Folder", exact=True).set_input_files(folder)
    left_out = page.get_by_role("region", name="Left out").locator("code")
    expect(left_out).to_have_text([".envrc", "test.key", "py3/", "venv/"])
    page.get_by_text("Send files that would be left out").click()
    page.get_by_label("Include", exact=True).fill("test.key")
    expect(left_out).to_have_text([".envrc", "py3/", "venv/"])
    accessible(page)
    page.get_by_text("More options").click()
    page.get_by_label("Rounds").fill("1")
    button(page, "Start").click()

    first = colony_of(page)
    expect(page.get_by_text("Source received. Left out: deploy.txt")).to_be_attached()
    stack.api.get(f"{first}/events")
    sent = [file["path"] for file in stack.api.get(f"{first}/workspace/files").json()["items"]]
    assert sent == [".gitattributes", "parts.py", "test.key", "test_parts.py"]

    model.script = fix_part
    second = stack.api.post(f"{first}/reuse", json={"task": "Finish", "max_rounds": 5}).json()["colony_id"]
    page.goto(f"{page.url.rpartition('/')[0]}/{second}")
    expect(status(page)).to_have_text("Verified")
    tab(page, "Workspace")
    expect(left_out).to_have_text(["deploy.txt", ".envrc", "py3/", "venv/"])
    assert downloaded(page, "Its own changes", tmp_path).read_text().count("\n+def") == 1
    downloaded(page, "Patch", folder)
    command = page.get_by_role("status").locator("code", has_text=f"{second}.patch").inner_text()
    accessible(page)
    subprocess.run(command, shell=True, check=True, cwd=folder)
    assert (folder / "parts.py").read_text() == "def f0(): return 1\ndef f1(): return 2\n"


def test_a_colony_that_merged_nothing_has_no_patch(stack, model, visit):
    model.script, files = in_turn("No."), []
    run = play(stack, CALC, max_rounds=1)
    page = visit(link_to(stack), prepare=lambda page: page.on("download", lambda file: files.append(file)))
    expect(button(page, "New colony")).to_be_visible()
    page.goto(f"{page.url.partition('#')[0]}#/colonies/{run.id}")
    tab(page, "Workspace")
    button(page, "Patch").click()
    expect(page.get_by_text("No changes, so there is no patch.")).to_be_visible()
    assert not files
