"""The public API: a colony's episodes, facts and recall, and /api/v1/skills. See docs/society.md."""

from typing import Annotated

from fastapi import APIRouter, Query

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.clients.memory import IndexClient
from anthill.contracts.attention import memory as api
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.memory import ranking, skills
from anthill_kernel.mechanisms.memory.history import history_of
from anthill_kernel.mechanisms.memory.index_wait import LOADING_SECONDS
from anthill_kernel.mechanisms.memory.skill_bank import SkillBank
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.paging import Paging

Name = Annotated[str | None, Query(max_length=api.MAX_TEXT)]


def memory_routes(services: Services, index: IndexClient) -> APIRouter:
    router = APIRouter(prefix="/api/v1/colonies/{colony_id}")

    @router.get("/episodes")
    async def episodes(colony: ColonyDep, page: Paging, kind: api.EpisodeKind | None = None) -> Page[api.Episode]:
        """List the colony's episodes, oldest first."""
        history = await history_of(colony, services)
        return page.of([episode for episode in history.episodes if kind in (None, episode.kind)])

    @router.get("/tkg")
    async def facts(
        colony: ColonyDep,
        page: Paging,
        subject: Name = None,
        predicate: api.Predicate | None = None,
        at: Annotated[int | None, Query(ge=1)] = None,
    ) -> Page[api.Fact]:
        """The temporal knowledge graph, oldest first. With `at`, only what held just after that event."""
        return page.of((await history_of(colony, services)).graph.find(subject, predicate, at))

    @router.get("/memory/search")
    async def search(
        colony: ColonyDep,
        query: Annotated[str, Query(min_length=1, max_length=api.MAX_TEXT)],
        about: Name = None,
        limit: Annotated[int, Query(ge=1, le=200)] = 10,
    ) -> api.Recollection:
        """Search the episodes. With `about`, an episode's id, those that resemble its causes rank higher."""
        episodes = (await history_of(colony, services)).episodes
        if about is not None and not any(episode.episode_id == about for episode in episodes):
            raise AnthillError(f"Colony {colony.state.id} has no episode {about!r}.", "EPISODE_NOT_FOUND", 404)
        await index.open(LOADING_SECONDS)
        return api.Recollection(items=(await ranking.recall(index, colony.state.id, episodes, query, about))[:limit])

    @router.post("/memory/rebuild")
    async def rebuild(colony: ColonyDep) -> api.Rebuilt:
        """Rebuild the colony's memory index from its log."""
        episodes = (await history_of(colony, services)).episodes[-ranking.MAX_EPISODES :]
        await index.open(LOADING_SECONDS)
        summaries = [episode.summary for episode in episodes]
        return api.Rebuilt(indexed=await index.rebuild(ranking.namespace_of(colony.state.id), summaries))

    return router


def skill_routes(bank: SkillBank, index: IndexClient) -> APIRouter:
    router = APIRouter(prefix="/api/v1/skills")

    @router.get("")
    @allows("view")
    async def list_skills(page: Paging, caller: Calling) -> Page[api.Skill]:
        """List skills, newest first: those that users wrote, and those from your own colonies. An admin sees all."""
        return page.of([entry.skill for entry in reversed((await bank.seen_by(caller)).values())])

    @router.post("")
    async def create(body: api.SkillRequest) -> api.SkillChange:
        return api.SkillChange(skill_id=await bank.create(body), status="created")

    @router.post("/rebuild")
    async def rebuild() -> api.Rebuilt:
        """Rebuild the skill bank's index."""
        await index.open(LOADING_SECONDS)
        triggers = [entry.trigger for entry in (await bank.entries()).values()]
        return api.Rebuilt(indexed=await index.rebuild(skills.NAMESPACE, triggers))

    @router.get("/{skill_id}")
    @allows("view")
    async def get(skill_id: api.SkillId, caller: Calling) -> api.Skill:
        return await bank.get(skill_id, caller)

    @router.put("/{skill_id}")
    async def edit(skill_id: api.SkillId, body: api.SkillRequest) -> api.SkillChange:
        """Fields that are left out stay as they are. An edited skill is pinned."""
        await bank.edit(skill_id, body)
        return api.SkillChange(skill_id=skill_id, status="updated")

    @router.delete("/{skill_id}")
    async def delete(skill_id: api.SkillId) -> api.SkillChange:
        await bank.delete(skill_id)
        return api.SkillChange(skill_id=skill_id, status="deleted")

    return router
