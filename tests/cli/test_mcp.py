"""`anthill mcp`, driven by the SDK's client."""

import asyncio
import sys

from tests.harness.model import Reply
from tests.harness.projects import FIX, FIXED
from tests.harness.stack import PYTEST, git, wait_for


async def test_an_editor_hands_over_a_goal_guides_it_and_gets_the_branch(stack, model, calc, tmp_path):
    from mcp import Client, StdioServerParameters

    async def use(tool, **arguments):
        result = await editor.call_tool(tool, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    async def begin():
        calls = len(model.calls)
        report = await use("start_colony", goal="Mend add", folder=str(calc), check=PYTEST, wait_seconds=0)
        assert not report["ended"]
        await asyncio.to_thread(wait_for, lambda: len(model.calls) > calls)
        while (await use("follow_colony", colony_id=report["colony_id"], wait_seconds=0))["status"] == "starting":
            pass
        return report["colony_id"]

    async def end_of(colony_id, **more):
        while not (report := await use("follow_colony", colony_id=colony_id, **more))["ended"]:
            pass
        return report

    def script(call):
        return FIX if "- Use a plus sign." in call.prompt else wait_for(lambda: guided) and "("

    (tmp_path / ".env").write_text("ANTHILL_DAY_MAX_USD=1\n")
    command = ["-P", "-m", "anthill_cli", "mcp"]
    ours = StdioServerParameters(command=sys.executable, args=command, env=stack.environment, cwd=tmp_path)
    async with Client(ours, mode="legacy") as editor:
        names = [tool.name for tool in (await editor.list_tools()).tools]
        assert names == ["start_colony", "follow_colony", "guide_colony", "stop_colony", "follow_up_colony"]
        said = await use("start_colony", goal="Mend add", folder=str(calc))
        assert "Tell them" in said and "ANTHILL_DAY_MAX_USD" in said and not model.calls
        (tmp_path / ".env").write_text("KERNEL_URL=a web app's\nMAX_POPULATION=many\n")
        assert "absolute path" in await use("start_colony", goal="Mend add", folder="calc")
        assert "has no colony none" in await use("stop_colony", colony_id="none")
        assert "no colony" in (await use("follow_colony", colony_id="none", folder=str(calc))).lower()

        model.script, guided = script, None
        colony_id = await begin()
        guided = await use("guide_colony", colony_id=colony_id, hint="Use a plus sign.")
        report = await end_of(colony_id)
        assert (report["status"], report["changes"]) == ("verified", ["calc.py +1 -1"]), report
        assert git(calc, "show", f"{report['branch']}:calc.py") == FIXED
        assert git(calc, "status", "--short", "--branch") == "## main\n"
        assert "has ended" in await use("guide_colony", colony_id=colony_id, hint="Too late.")

        git(calc, "branch", "-D", report["branch"])
        assert await end_of(colony_id, folder=str(calc)) == report
        assert git(calc, "show", f"{report['branch']}:calc.py") == FIXED

        model.script = lambda call: Reply(seconds=300)
        more = await use("follow_up_colony", colony_id=colony_id, goal="Add mul", folder=str(calc), wait_seconds=0)
        await use("stop_colony", colony_id=more["colony_id"])
        assert (await end_of(more["colony_id"]))["branch"] == report["branch"] != f"anthill/{more['colony_id']}"

        colony_id = await begin()
        await use("stop_colony", colony_id=colony_id)
        report = await end_of(colony_id)
        assert (report["status"], report["checks_failing"], report["changes"]) == ("stopped", 1, [])
