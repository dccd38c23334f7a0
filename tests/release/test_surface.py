import json
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, create_model

from tests.release.surface import SNAPSHOT, breaks, described, surface_of


def test_all_that_was_public_at_the_last_release_still_works(stack):
    assert list(breaks(json.loads(SNAPSHOT.read_text()), surface_of(stack))) == [], "see docs/compatibility.md"


class Inner(BaseModel):
    needed: str


SIZE = Annotated[int, Field(ge=1, le=9)]
FIELDS = {"name": (str, ...), "size": (SIZE, 1), "mode": (Literal["a", "b"], "a"), "note": (str | None, None)}


@pytest.mark.parametrize(
    ("change", "sides_broken"),
    [
        ({}, ""),
        ({"more": (int, 0)}, ""),
        ({"more": (Inner | None, None)}, ""),
        ({"name": (str, "")}, ""),
        ({"mode": (Literal["a", "b", "c"], "a")}, ""),
        ({"mode": (str, "a")}, ""),
        ({"size": (Annotated[int, Field(ge=0, le=99)], 1)}, ""),
        ({"more": (int, ...)}, "takes"),
        ({"size": (SIZE, ...)}, "takes"),
        ({"size": (Annotated[int, Field(ge=1, le=8)], 1)}, "takes"),
        ({"size": (Annotated[int, Field(ge=2, le=9)], 2)}, "takes"),
        ({"name": (Annotated[str, Field(max_length=5)], ...)}, "takes"),
        ({"name": (Literal["x"], ...)}, "takes"),
        ({"note": (str, "")}, "takes"),
        ({"name": (str | None, ...)}, "gives"),
        ({"size": (float, 1)}, "gives"),
        ({"name": None}, "takes gives"),
        ({"name": (list[str], ...)}, "takes gives"),
        ({"mode": (Literal["a", "c"], "a")}, "takes gives"),
    ],
)
def test_an_addition_passes_and_a_break_does_not(change, sides_broken):
    def surface(name, fields):
        kind = create_model(name, **{key: field for key, field in fields.items() if field})
        return {side: described(side, kind) for side in ("takes", "gives")}

    found = breaks(surface("Old", FIELDS), surface("Renamed", FIELDS | change))
    assert {line.partition(":")[0] for line in found} == set(sides_broken.split())


def test_the_snapshot_notices_the_loss_of_each_kind_of_thing():
    snapshot = json.loads(SNAPSHOT.read_text())
    for subject, place in [
        ("route kernel GET /api/v1/colonies", "takes query.limit"),
        ("route kernel GET /api/v1/colonies/{colony_id}/results", "gives 200.status"),
        ("command anthill run", "takes.--check"),
        ("settings", "takes.llama_model"),
        ("file models.yaml", "takes.backends[].url"),
        ("events", "gives.payload<colony.ended>.ending.status"),
    ]:
        lesser = {key: words for key, words in snapshot[subject].items() if key != place}
        assert list(breaks(snapshot, snapshot | {subject: lesser})) == [f"{subject}: {place} is gone"]
    assert list(breaks(snapshot, snapshot | {"command anthill new": {"takes.--it": "required string"}})) == []
    assert list(breaks({"command anthill old": {}}, snapshot)) == ["command anthill old is gone"]
