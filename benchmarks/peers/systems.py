"""The command line of each peer, the bubblewrap sandbox that it runs in, and the judging of every system's solution."""

import asyncio
import json
import os
import re
import sys
import textwrap
from pathlib import Path

import yaml

from anthill_cli.experiments.bench.suites.task import Task

CHECK_SECONDS = 60
CHECK = "python -m pytest -q --tb=short"  # long tracebacks would fill a small window
SOLUTION, VISIBLE = "solution.py", "test_solution.py"
_PORT = 8000
_MODEL = "openai/local"
_STOP = {"stop": ["\n```\n\n"]}
"""After its first block of code, a small model rambles on to the limit, and the reply is lost."""
_VARIABLES = {
    "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
    "HOME": "/tmp",
    "BROWSER": "true",  # Aider opens its help pages
    "LANG": "C.UTF-8",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "OPENAI_API_KEY": "none",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # or it downloads a price list
    "TYPER_STANDARD_TRACEBACK": "1",  # drawing the other kind takes seconds
    "MSWEA_CONFIGURED": "1",
    "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "1",  # the relay's refusals are final
}


def aider(venv: Path, task: Task, relay_folder: Path, window: int) -> list[str]:
    """Without git, so that no tokens go on commit messages. Given the model's metadata, it fetches no price list."""
    known = {"max_input_tokens": window, "input_cost_per_token": 0, "output_cost_per_token": 0}
    (metadata := relay_folder / f"{task.digest}.json").write_text(
        json.dumps({_MODEL: known | {"litellm_provider": "openai"}})
    )
    (settings := relay_folder / f"{task.digest}.yml").write_text(json.dumps([{"name": _MODEL, "extra_params": _STOP}]))
    return [
        *(f"{venv}/bin/aider", "--model", _MODEL, "--model-metadata-file", str(metadata), "--edit-format", "whole"),
        *("--auto-test", "--test-cmd", f"timeout {CHECK_SECONDS} {CHECK}", "--file", SOLUTION, "--read", VISIBLE),
        *("--yes-always", "--no-git", "--no-stream", "--no-pretty", "--no-fancy-input", "--timeout", "3600"),
        *("--no-analytics", "--no-check-update", "--no-show-release-notes", "--no-show-model-warnings"),
        *("--no-detect-urls", "--model-settings-file", str(settings), "--message", _task_prompt(task)),
    ]


def mini(venv: Path, task: Task, relay_folder: Path, window: int) -> list[str]:
    """A small model loses the task behind the stock prompt's examples, so the task is put after them."""
    stock = next(venv.glob("lib/*/site-packages/minisweagent/config/mini_textbased.yaml"))
    prompt = yaml.safe_load(stock.read_text())["agent"]["instance_template"].replace("{{task}}", "the task below.")
    stub = task.files[SOLUTION].decode().replace("raise NotImplementedError", "# your code")
    message = (
        f"{_task_prompt(task)}\n\nThat test already exists, so write no tests. Never write a python block. "
        f"Your first response must have this form:\n\nTHOUGHT: I will write {SOLUTION} and test it.\n\n"
        f"```mswea_bash_command\ncat <<'EOF' > {SOLUTION}\n{stub}EOF\n{CHECK}\n```"
    )
    settings = {
        "agent": {
            "agent_class": "default",
            "instance_template": prompt + "\n## The task\n\n{{task}}",
            "cost_limit": 0,
            "max_consecutive_format_errors": 0,
        },
        "environment": {"timeout": CHECK_SECONDS},
        "model": {
            "model_class": "litellm_textbased",
            "action_regex": r"```(?:mswea_bash_command|bash|sh)\s*\n(.*?)(?:\n```|\Z)",
            "cost_tracking": "ignore_errors",
            "model_kwargs": {"temperature": 0, "timeout": 3600, **_STOP},
        },
    }
    (config := relay_folder / f"{task.digest}.yaml").write_text(json.dumps(settings))
    return [f"{venv}/bin/mini", "-m", _MODEL, "-c", str(stock), "-c", str(config), "-o", "steps.json", "-t", message]


def _task_prompt(task: Task) -> str:
    """What Anthill's first prompt shows, so that no peer spends a step on finding it."""
    names = ", ".join(re.findall(r"^(?:def|class) (\w+)", task.files[SOLUTION].decode(), re.MULTILINE))
    test = textwrap.dedent(task.files[VISIBLE].decode().partition("def test_1():\n")[2]).strip()
    return f"{task.goal}\n\nImplement `{names}` in {SOLUTION}, and keep its name. It must pass this test:\n{test}"


PEERS = {"aider": aider, "mini": mini}


async def run_peer(system: str, name: str, venv: Path, task: Task, tree: Path, relay_folder: Path, window: int) -> str:
    """Runs a peer, and returns its output. Its only network is the relay's socket, where the run is called `name`."""
    bridge = f'socat TCP-LISTEN:{_PORT},bind=127.0.0.1,fork "UNIX-CONNECT:$0" & exec "$@"'
    command = [
        "env",
        f"OPENAI_API_BASE=http://127.0.0.1:{_PORT}/{name}/v1",
        *PEERS[system](venv, task, relay_folder, window),
    ]
    python = (venv / "bin/python").resolve().parent.parent
    return (
        await _run_sandboxed(tree, ["sh", "-c", bridge, f"{relay_folder}/relay", *command], venv, python, relay_folder)
    )[1]


async def judge(task: Task, tree: Path) -> bool:
    """The visible tests are put back, since a peer may have changed them."""
    tests = {VISIBLE: task.files[VISIBLE].decode(), **task.exam.files}
    for name, text in tests.items():
        (tree / name).unlink(missing_ok=True)
        (tree / name).write_text(text)
    pytest = ["python", "-P", "-m", "pytest", "-q", "--noconftest", "-c", "/dev/null", "--rootdir", "."]
    return (await _run_sandboxed(tree, ["timeout", str(CHECK_SECONDS), *pytest, *tests]))[0] == 0


async def _run_sandboxed(tree: Path, command: list[str], *readable: Path) -> tuple[int | None, str]:
    isolation = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    isolation += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in (
        "/usr",
        "/bin",
        "/lib",
        "/lib64",
        "/etc/alternatives",
        sys.prefix,
        sys.base_prefix,
        *map(str, readable),
    ):
        isolation += ["--ro-bind-try", path, path]
    process = await asyncio.create_subprocess_exec(
        *(
            "bwrap",
            *isolation,
            "--bind",
            tree,
            "/project",
            "--chdir",
            "/project",
            "prlimit",
            f"--data={2**32}",
            *command,
        ),
        env=_VARIABLES,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    printed, _ = await process.communicate()
    return process.returncode, printed.decode(errors="replace")
