"""The commands for castes, their prompts, skills and teams."""

from typing import Annotated, Any

import typer

from anthill_cli.client.connect import Json
from anthill_cli.commands.answers import Limit, Offset, ask, table
from anthill_cli.terminal import printable

app, _prompts = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(_prompts, name="prompts", help="Read and edit the castes' system prompts.")


@app.command()
def castes(as_json: Json = False) -> None:
    """List the castes, with their tiers and tools."""
    show = table("caste", "tier", "tools", "description", rows=lambda by: [by[name] | {"caste": name} for name in by])
    ask("GET", "castes", as_json=as_json, show=show)


@app.command()
def skills(limit: Limit = 50, offset: Offset = 0, as_json: Json = False) -> None:
    """List the skills that colonies have learnt, newest first."""
    show = table("skill_id", "retrieval_count", "success_count", "content")
    ask("GET", "skills", as_json=as_json, show=show, limit=limit, offset=offset)


@app.command()
def suggest_team(
    goal: str, check: Annotated[str | None, typer.Option(help="It is not run.")] = None, as_json: Json = False
) -> None:
    """Show the team that `--team auto` would choose, and why. No model is asked."""
    ask("POST", "suggest-team", as_json=as_json, body={"task": goal, "check": check})


@_prompts.command("list")
def list_prompts(as_json: Json = False) -> None:
    """List each caste's prompt."""
    ask("GET", "prompts", as_json=as_json, show=table("caste", "edited", "content", rows=lambda all_: all_["prompts"]))


@_prompts.command("show")
def show_prompt(caste: str, as_json: Json = False) -> None:
    """Print one caste's whole prompt."""
    ask("GET", "prompts", caste, as_json=as_json, show=_content)


@_prompts.command("set")
def set_prompt(caste: str, text: str, as_json: Json = False) -> None:
    """Replace a caste's prompt, for its next turns in every colony."""
    ask("PUT", "prompts", caste, as_json=as_json, show=_content, body={"content": text})


@_prompts.command("reset")
def reset_prompt(caste: str, as_json: Json = False) -> None:
    """Go back to what the castes file says."""
    ask("DELETE", "prompts", caste, as_json=as_json, show=_content)


def _content(prompt: Any) -> None:
    for line in (prompt["content"] or "").splitlines():
        print(printable(line))
