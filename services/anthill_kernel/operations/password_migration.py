"""Migrates logs of release 0.1.0, which held passwords, to the current form with placeholders."""

import asyncio
import logging
import re
from typing import Any

import orjson
from redis.asyncio import Redis

from anthill.base.errors import AnthillError, TransientError
from anthill.base.passwords import PLACEHOLDER
from anthill.base.redaction import OutputRedactor, Redactor, is_plain_word, map_texts
from anthill.events import Event
from anthill.events.colony import ColonyCreated
from anthill.store.bodies import body_name
from anthill.store.event_log import EventLog, colony_key
from anthill_kernel.engine.passwords import SECRET_NAME, Commands, Kept
from anthill_kernel.mechanisms.memory.skill_bank import bank_in
from anthill_kernel.views.scene.scenes import scenes_key

logger = logging.getLogger(__name__)
_HASH = re.compile(r"[0-9a-f]{32,}")
_QUOTED_CHARACTERS = 100
"""How many characters of a check command are quoted in the error when it cannot run."""


async def upgrade_logs(redis: Redis, log: EventLog) -> None:
    """Call it before any colony is loaded."""
    for colony_id in await log.colony_ids():
        try:
            await upgrade_log(redis, log, colony_id)
        except TransientError:
            raise
        except (ValueError, AnthillError) as error:  # its text may quote the log
            logger.error("Colony %s cannot be cleared of passwords (%s)", colony_id, type(error).__name__)


async def upgrade_log(redis: Redis, log: EventLog, colony_id: str) -> None:
    """All or nothing. The passwords are stored separately, so the colony's commands run as before."""
    first = [event.payload async for event in log.read(colony_id, until=1)]
    if not (first and isinstance(first[0], ColonyCreated)):
        return
    if (commands := Commands.of(first[0].request)) == commands.hidden() or PLACEHOLDER in str(commands):
        return
    events_key, bodies_key = colony_key(colony_id, "events"), colony_key(colony_id, "bodies")
    old_bodies = {name: text async for name, text in redis.hscan_iter(bodies_key)}
    old_bodies |= {body_name(text): text.decode() async for text in log.bodies.texts(colony_id)}  # an import's
    old_events = [event async for event in log.read(colony_id)]
    redact = await asyncio.to_thread(_redactor, commands, old_bodies)
    events, bodies = await asyncio.to_thread(_rewritten, commands, redact, old_events, old_bodies)
    await bank_in(redis).redact(redact)
    names = await log.bodies.put(colony_id, bodies)
    async with redis.pipeline() as all_:
        all_.unlink(events_key, bodies_key, colony_key(colony_id, "snapshot"), scenes_key(colony_id))
        kept = Kept(whole=commands, logged=commands.hidden())
        all_.hset(colony_key(colony_id, "secrets"), SECRET_NAME, kept.model_dump_json())
        for event in events:
            all_.xadd(events_key, {"event": event.model_dump_json()}, f"{event.seq}-0")
        await all_.execute()
    await log.bodies.discard(colony_id, old_bodies.keys() - names)


def _redactor(commands: Commands, bodies: dict[Any, Any]) -> Redactor:
    """Skips a password that is also a word or a file's name, since stored prompts hold code."""
    paths = " ".join(path for text in bodies.values() for path in re.findall(r'"path":"([^"]*)"', text))
    return OutputRedactor(echo for echo in commands.echoes() if not is_plain_word(echo) and echo not in paths)


def _rewritten(
    commands: Commands, redact: Redactor, events: list[Event], bodies: dict[Any, Any]
) -> tuple[list[Event], list[bytes]]:
    """A body is named by its hash, so the events get the new names of those that change."""
    hidden = commands.hidden()
    quoted = {old: new for old, new in ((commands.setup, hidden.setup), (commands.check, hidden.check)) if old and new}
    names = dict[str, str]()

    def clean(text: str) -> str:
        if _HASH.fullmatch(text):
            return names.get(text, text)
        if text in quoted:
            return quoted[text]
        for old, new in quoted.items():
            text = text.replace(f"`{old[:_QUOTED_CHARACTERS]}`", f"`{new[:_QUOTED_CHARACTERS]}`").replace(old, new)
        return redact(text)

    cleaned = {name: orjson.dumps(map_texts(clean, orjson.loads(text))) for name, text in bodies.items()}
    names |= {name: body_name(text) for name, text in cleaned.items()}
    created, *later = (event.model_dump(mode="json") for event in events)
    created["payload"]["request"] |= hidden.model_dump(mode="json")
    later = [event | {"payload": map_texts(clean, event["payload"])} for event in later]
    return [Event.model_validate_json(orjson.dumps(event)) for event in (created, *later)], list(cleaned.values())
