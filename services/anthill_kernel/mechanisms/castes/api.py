"""The public API: /api/v1/castes, /prompts, /teams and /suggest-team."""

from typing import Any

from fastapi import APIRouter
from pydantic import field_validator

from anthill.base.wire import Wire, example
from anthill.clients.proxy import ProxyClient
from anthill.contracts.kernel.backends import TierRequest
from anthill.contracts.kernel.castes import Caste, CastesFile, Prose, Team
from anthill.contracts.kernel.colonies import Text
from anthill.serving.access import allows
from anthill_kernel.engine.caste_prompts import Prompt, Prompts
from anthill_kernel.engine.teams import Suggestion, suggest


class SuggestionRequest(Wire):
    model_config = example(task="Accept negative numbers", check="pytest -q")

    task: Text
    """The goal."""
    check: Text | None = None
    """The command that the colony would be given. It is not run."""


class PromptRequest(Wire):
    model_config = example(content="You are a careful programmer. Change as little as you can.")

    content: Prose
    """Plain text, which is never read as a template."""

    @field_validator("content", mode="before")
    @classmethod
    def _normalise_text(cls, content: Any) -> Any:
        return content.removeprefix("\ufeff").replace("\r\n", "\n") if isinstance(content, str) else content


class PromptList(Wire):
    prompts: list[Prompt]


class CasteView(Caste):
    model: TierRequest | None = None
    """The caste's own model, such as a registered adapter. Its turns use that in place of `tier`."""


def caste_routes(file: CastesFile, prompts: Prompts, proxy: ProxyClient) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/castes")
    @allows("view")
    async def castes() -> dict[str, CasteView]:
        """Each caste by its name, with the user's file, edited prompts and its own model applied."""
        await prompts.load()
        own = (await proxy.routing()).castes
        return {name: CasteView(**dict(prompts.caste(name)), model=own.get(name)) for name in file.castes}

    @router.get("/prompts")
    async def all_prompts() -> PromptList:
        await prompts.load()
        return PromptList(prompts=list(map(prompts.describe, file.castes)))

    @router.get("/prompts/{caste}")
    async def one_prompt(caste: str) -> Prompt:
        await prompts.load()
        return prompts.describe(caste)

    @router.put("/prompts/{caste}")
    async def edit_prompt(caste: str, body: PromptRequest) -> Prompt:
        """Replace a caste's prompt. The change applies to its next turns, in every colony."""
        return await prompts.edit(caste, body.content)

    @router.delete("/prompts/{caste}")
    async def reset_prompt(caste: str) -> Prompt:
        return await prompts.edit(caste, None)

    @router.get("/teams")
    @allows("view")
    async def teams() -> dict[str, Team]:
        """Each preset team, by name."""
        return file.teams

    @router.post("/suggest-team")
    @allows("view")
    async def suggest_team(body: SuggestionRequest) -> Suggestion:
        """The team that `auto` would choose. No model is asked."""
        return suggest(file, body.task, has_check=body.check is not None)

    return router
