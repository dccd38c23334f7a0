"""Stores skills in Redis. The kernel is the only writer, and the embedding index is derived from this store."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache

from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.base.formats import Stored
from anthill.contracts.attention.memory import MAX_SKILLS, Skill, SkillRequest
from anthill.contracts.kernel.keys import Caller
from anthill.events.memory import SkillsReviewed

_SKILLS, _REVIEWS = "anthill:skills", "anthill:skills:reviews"
_MIN_TRIES = 3
_LEAST_SUCCESS = 0.25
_SAME_CONTENT = 0.8


class Entry(Stored):
    skill: Skill
    compared: bool = False
    """Whether it has been checked for near-duplicates, which has to wait for the embedding model."""

    @property
    def trigger(self) -> str:
        return self.skill.trigger or self.skill.content

    def with_fields(self, **fields: object) -> "Entry":
        return self.model_copy(update={"skill": self.skill.model_copy(update=fields)})


@dataclass
class _Draft:
    entries: dict[str, Entry]
    reviews: dict[str, SkillsReviewed] = field(default_factory=dict)


class SkillBank:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._writing = asyncio.Lock()

    async def entries(self) -> dict[str, Entry]:
        """Oldest first."""
        entries = [Entry.read(text, "The skill bank") for text in await self._redis.hvals(_SKILLS)]
        return {entry.skill.skill_id: entry for entry in sorted(entries, key=lambda entry: entry.skill.created_at)}

    async def seen_by(self, caller: Caller) -> dict[str, Entry]:
        entries = (await self.entries()).items()
        return {key: one for key, one in entries if one.skill.is_for(caller.owner) or caller.may_see(one.skill.owner)}

    async def get(self, skill_id: str, caller: Caller) -> Skill:
        return _find(await self.seen_by(caller), skill_id).skill

    async def create(self, request: SkillRequest) -> str:
        async with self._draft() as draft:
            _refuse_duplicate(draft.entries, request.content, None)
            skill_id = _put(draft.entries, request, None, None)
            if skill_id not in draft.entries:
                raise AnthillError(f"The bank holds {MAX_SKILLS:,} pinned skills. Delete one.", "SKILL_BANK_FULL", 409)
            return skill_id

    async def adopt(self, entries: Sequence[Entry]) -> int:
        """Restores skills from a backup: those that the bank lacks, while it has room. Returns how many."""
        async with self._draft() as draft:
            before = len(draft.entries)
            for entry in entries:
                skill = entry.skill
                is_new = skill.skill_id not in draft.entries and not _duplicate_of(
                    draft.entries, skill.content, skill.owner
                )
                if is_new and len(draft.entries) < MAX_SKILLS:
                    draft.entries[skill.skill_id] = Entry(skill=skill)
            return len(draft.entries) - before

    async def edit(self, skill_id: str, request: SkillRequest) -> None:
        async with self._draft() as draft:
            entry = _find(draft.entries, skill_id)
            _refuse_duplicate(draft.entries, request.content, entry.skill.owner, skill_id)
            draft.entries[skill_id] = entry.with_fields(**request.model_dump(exclude_unset=True), pinned=True)

    async def redact(self, redact: Callable[[str], str]) -> None:
        """Redacts the triggers of distilled skills, since they quote failures."""
        async with self._draft() as draft:
            for skill_id, entry in draft.entries.items():
                if entry.skill.source_colony and (trigger := redact(entry.trigger)) != entry.trigger:
                    draft.entries[skill_id] = entry.with_fields(trigger=trigger)

    async def delete(self, skill_id: str) -> None:
        async with self._draft() as draft:
            _find(draft.entries, skill_id)
            del draft.entries[skill_id]

    async def review(
        self,
        colony_id: str,
        uses: Mapping[str, Sequence[bool]],
        new: Sequence[SkillRequest],
        earlier: int = 0,
        owner: str | None = None,
    ) -> SkillsReviewed:
        """Updates the bank from an ended colony, once. `uses` says, by skill and task, whether it led to a merge.

        A colony that was extended ends again: `earlier` counts its reviews so far.
        """
        name = f"{colony_id}:{earlier}" if earlier else colony_id
        async with self._draft() as draft:
            if done := await self._redis.hget(_REVIEWS, name):
                return SkillsReviewed.model_validate_json(done)
            entries, before = draft.entries, set(draft.entries)
            for skill_id in uses.keys() & before:
                skill, outcomes = entries[skill_id].skill, uses[skill_id]
                tried, helped = skill.retrieval_count + len(outcomes), skill.success_count + sum(outcomes)
                entries[skill_id] = entries[skill_id].with_fields(retrieval_count=tried, success_count=helped)
                if not skill.pinned and tried >= _MIN_TRIES and helped < _LEAST_SUCCESS * tried:
                    del entries[skill_id]
            for request in new:
                if not _duplicate_of(entries, request.content, owner):
                    _put(entries, request, colony_id, owner)
            distilled = [skill_id for skill_id in entries if skill_id not in before]
            draft.reviews[name] = SkillsReviewed(distilled=distilled, pruned=sorted(before - entries.keys()))
            return draft.reviews[name]

    async def forget(self, colony_id: str) -> None:
        """Deletes a colony's reviews, or the next colony with its id would count as reviewed. Its skills stay."""
        names = [name for name in await self._redis.hkeys(_REVIEWS) if str(name).partition(":")[0] == colony_id]
        if names:
            await self._redis.hdel(_REVIEWS, *names)

    async def drop_duplicates(self, near: Mapping[str, Sequence[str]]) -> dict[str, Entry]:
        """`near` has, for some skills, those with nearly the same trigger. Of two that also read alike, one stays."""
        async with self._draft() as draft:
            entries = draft.entries
            for skill_id in [skill_id for skill_id in entries if skill_id in near]:
                entry = entries.pop(skill_id)
                rivals = (entries[other] for other in near[skill_id] if other in entries and entries[other].compared)
                if entry.skill.pinned or not any(_can_replace(rival.skill, entry.skill) for rival in rivals):
                    entries[skill_id] = entry.model_copy(update={"compared": True})
            return entries

    @asynccontextmanager
    async def _draft(self) -> AsyncIterator[_Draft]:
        """A transaction: the caller's changes to the draft are written all at once, or not at all."""
        async with self._writing:
            before = await self.entries()
            yield (draft := _Draft(dict(before)))
            async with self._redis.pipeline() as writes:
                for skill_id in before.keys() - draft.entries.keys():
                    writes.hdel(_SKILLS, skill_id)
                for skill_id, entry in draft.entries.items():
                    if entry is not before.get(skill_id):
                        writes.hset(_SKILLS, skill_id, entry.model_dump_json())
                for name, review in draft.reviews.items():
                    writes.hset(_REVIEWS, name, review.model_dump_json())
                await writes.execute()


@cache
def bank_in(redis: Redis) -> SkillBank:
    """The routes and all colonies share one bank, and so its lock."""
    return SkillBank(redis)


def _put(entries: dict[str, Entry], request: SkillRequest, colony_id: str | None, owner: str | None) -> str:
    """In a full bank the least useful skill makes room: the oldest of those that helped least."""
    skill = Skill(
        **dict(request),
        skill_id=secrets.token_hex(6),
        source_colony=colony_id,
        owner=owner,
        pinned=not colony_id,
        created_at=time.time(),
    )
    if len(entries) >= MAX_SKILLS:
        if not (unpinned := [entry.skill for entry in entries.values() if not entry.skill.pinned]):
            return skill.skill_id
        del entries[min(unpinned, key=lambda old: old.success_count).skill_id]
    entries[skill.skill_id] = Entry(skill=skill)
    return skill.skill_id


def _find(entries: Mapping[str, Entry], skill_id: str) -> Entry:
    if skill_id not in entries:
        raise AnthillError(f"There is no skill {skill_id}.", "SKILL_NOT_FOUND", 404)
    return entries[skill_id]


def _duplicate_of(entries: Mapping[str, Entry], content: str, owner: str | None) -> str | None:
    words, skills = content.split(), (entry.skill for entry in entries.values() if entry.skill.is_for(owner))
    return next((skill.skill_id for skill in skills if skill.content.split() == words), None)


def _refuse_duplicate(entries: Mapping[str, Entry], content: str, owner: str | None, own: str | None = None) -> None:
    if (duplicate := _duplicate_of(entries, content, owner)) not in (None, own):
        raise AnthillError(f"Skill {duplicate} has this content already.", "SKILL_DUPLICATE", 409)


def _can_replace(rival: Skill, skill: Skill) -> bool:
    similarity = SequenceMatcher(None, skill.content.split(), rival.content.split()).ratio()
    return rival.is_for(skill.owner) and similarity >= _SAME_CONTENT
