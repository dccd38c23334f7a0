"""The layout of `--help`: commands and options under headings, with no description cut off."""

import inspect
import re
from typing import Any

from typer.core import TyperCommand

from anthill_cli.client.env_files import TakesEnvFile, all_commands

HEADINGS = {
    "Everyday": ("run", "apply", "followup", "attach", "check", "stop", "up", "farm", "diag", "cost", "models"),
    "Colonies": ("colony", "approvals", "documents", "workspace", "chronicle"),
    "Other scenarios": ("life", "quiz", "city"),
    "Ants and their tools": ("castes", "prompts", "suggest-team", "skills", "tools"),
    "Experiments": ("bench", "lab", "detect", "distil"),
    "Saving and restoring": ("export", "import", "backup", "restore"),
    "Setup and administration": ("trust", "mcp", "secret", "keys", "webhooks", "system", "cell-runtime"),
}
_NAME_WIDTH = max(len(name) for names in HEADINGS.values() for name in names)


class GroupedCommands(TakesEnvFile):
    """Lists each command under its heading, with the first sentence of its docstring."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for command in all_commands(self):  # without a short help of its own, typer would cut the sentence off
            command.short_help = re.split(r"(?<=\.)\s", inspect.cleandoc(command.help or ""), maxsplit=1)[0]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in HEADINGS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(_NAME_WIDTH), self.commands[name].short_help) for name in names])


class GroupedOptions(TyperCommand):
    """Lists the options that `headings` names under those headings, and the rest after them."""

    headings: dict[str, tuple[str, ...]]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rest = {param.opts[0]: param for param in self.get_params(ctx)}
        arguments = tuple(name for name, param in rest.items() if param.param_type_name == "argument")
        sections = {
            heading: [rest.pop(name) for name in names]
            for heading, names in {"Arguments": arguments, **self.headings}.items()
        }
        for heading, params in (sections | {"Other options": list(rest.values())}).items():
            with formatter.section(heading):
                formatter.write_dl([param.get_help_record(ctx) for param in params])
