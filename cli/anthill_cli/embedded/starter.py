"""Downloads a small model and serves it with `transformers serve`, when no model server is configured."""

import gc
import json
import os
import sys
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import psutil
from pydantic import RootModel

from anthill.base.config_files import Entry, read_shipped
from anthill.base.errors import AnthillError
from anthill_cli.embedded.children import Child, free_port
from anthill_cli.embedded.home import Home
from anthill_cli.terminal import say

_FLOAT32_BYTES = 9 * 2**30
_FILES = ["*.safetensors", "*.json", "*.jinja", "merges.txt", "tokenizer.model"]


class Starter(Entry):
    model: str
    why: str
    window: int = 4096
    template: str | None = None
    """A chat template in config/ that supports prefilling the reply."""


class StarterServer(Child):
    def __init__(self, home: Home, chosen: str | None) -> None:
        if not all(map(find_spec, ("transformers", "torch", "accelerate"))):
            fix = 'Set OPENAI_BASE_URL to yours, or install the starter model\'s server: pip install ".[starter]"'
            raise AnthillError(f"There is no model server. {fix}", "MODEL_UNREACHABLE")
        listed = read_shipped("starters.yaml", RootModel[list[Starter]]).root
        starter, folder = _download([Starter(model=chosen, why="CELL_MODEL names it")] if chosen else listed, chosen)
        self.port = free_port()
        self.settings = {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.port}/v1",
            "CELL_MODEL": folder if chosen and Path(chosen).is_dir() else starter.model,
            "ANTHILL_MODEL_SLOTS": "1",
            "ANTHILL_MODEL_WINDOW": str(starter.window),
        }
        command = [sys.executable, "-P", "-m", "transformers.cli.transformers", "serve", self.settings["CELL_MODEL"]]
        command += ["--host", "127.0.0.1", "--port", str(self.port), "--dtype", _fastest_dtype()]
        if starter.template:
            template = files("anthill_config").joinpath(starter.template).read_text(encoding="utf-8")
            command += ["--chat-template-kwargs", json.dumps({"chat_template": template})]
            self.settings["ANTHILL_MODEL_PREFILL"] = "true"
        environment = {**os.environ, "HF_HUB_OFFLINE": "1"}
        super().__init__("starter model", command, environment, home.folder, home.subfolder("logs"))


def _fastest_dtype() -> str:
    """A CPU with no bfloat16 instructions reads a prompt many times faster in float32, at twice the memory."""
    has_bfloat16 = Path("/dev/nvidiactl").exists() or "bf16" in Path("/proc/cpuinfo").read_text()
    return "auto" if has_bfloat16 or psutil.virtual_memory().available < _FLOAT32_BYTES else "float32"


def _download(starters: list[Starter], chosen: str | None) -> tuple[Starter, str]:
    from huggingface_hub import snapshot_download

    say("No OPENAI_BASE_URL is set, so a starter model will be served here.")
    problem = ""
    for starter in starters:
        say(f"Trying {starter.model}: {starter.why}.")
        try:
            local = Path(starter.model).resolve()
            folder = (
                str(local) if chosen and local.is_dir() else snapshot_download(starter.model, allow_patterns=_FILES)
            )
        except Exception as error:  # the hub's, the network's or the disk's
            problem = f"{starter.model} cannot be downloaded ({str(error).strip().splitlines()[0][:160]})"
            say(f"{problem}.", "yellow")
            continue
        gc.collect()  # the hub leaves its progress bars open, and they would be drawn over what follows
        say(f"Using {starter.model}. Loading it.")
        return starter, str(folder)
    raise AnthillError(f"{problem}. Set OPENAI_BASE_URL to a model server.", "MODEL_UNREACHABLE")
