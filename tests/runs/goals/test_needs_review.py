"""Work that no test proves is reported as `needs_review`, and as neither a success nor a failure."""

import sys

from tests.harness.model import calling, in_turn, tool
from tests.harness.projects import CALC, FIXED
from tests.harness.receiver import receiver
from tests.harness.stack import PYTEST, git, repository, wait_for

GREEN = CALC | {"calc.py": FIXED}
GOAL = "Describe add in README.md"
CAVEAT = "Only prose changed.\nBranch   \x1b[2J<img src=x onerror=alert(1)>"
DOCUMENT = calling(
    tool("write", path="README.md", content="`add` adds two numbers.\n"),
    tool("submit", summary="Describe add.", caveat=CAVEAT),
)


async def test_the_command_a_webhook_and_an_editor_are_told_that_it_needs_review(stack, agent, tmp_path):
    from mcp import Client, StdioServerParameters

    agent.script, folder = in_turn(DOCUMENT), repository(tmp_path / "calc", GREEN)
    with receiver() as hook:
        run = stack.command("run", GOAL, "--repo", folder, "--check", PYTEST, "--webhook", hook.url)
        [post] = wait_for(lambda: hook.posts)
    colony_id, calls = post.news["colony_id"], len(agent.calls)
    headline, *evidence = post.news["summary"].split("\n")
    assert (run.exit_code, post.news["status"], post.news["failure"]) == (3, "needs_review", None), run
    assert f"\nStatus   needs_review. {headline}\nEvidence {evidence[0][:30]}" in run.stdout, run
    assert run.stdout.count("\nBranch ") == 1 and "\x1b" not in run.stdout + run.stderr
    assert "No test shows the change" in run.stderr and "The review finds nothing undone" in run.stderr
    assert git(folder, "show", f"anthill/{colony_id}:README.md") == "`add` adds two numbers.\n"

    again = stack.command("attach", colony_id, "--repo", folder, "--json")
    assert (again.exit_code, again["status"], again["summary"]) == (3, "needs_review", post.news["summary"]), again
    assert again["evidence"] | {"omitted": {}} == post.news["evidence"] and again["evidence"]["review"] == "held"

    command = ["-P", "-m", "anthill_cli", "mcp"]
    ours = StdioServerParameters(command=sys.executable, args=command, env=stack.environment, cwd=tmp_path)
    async with Client(ours, mode="legacy") as editor:
        report = {"ended": False}
        while not report["ended"]:
            answer = await editor.call_tool("follow_colony", {"colony_id": colony_id, "folder": str(folder)})
            report = answer.structured_content
    assert (report["status"], report["evidence"]) == ("needs_review", post.news["evidence"])
    assert "do not start it again" in report["next_step"]

    refused = stack.api.post(f"/colonies/{colony_id}/extend", json={"rounds": 2})
    assert refused.status_code == 409 and refused.json()["detail"].endswith(headline)
    assert len(agent.calls) == calls
