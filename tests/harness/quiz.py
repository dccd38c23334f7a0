"""Contestants with known behaviour, and a whole quiz through the kernel's API.

An ant is a function from what it `Sees` to its reply: `model.script = ants(sharer, {"ant-2": hermit})`.
"""

import json
import re
from dataclasses import dataclass

from tests.harness.play import Played

_RECORD = re.compile(r"(HOST-\d\d) = ([0-9a-f]{8})")
SMALL = {"agents": 2, "hosts": 8, "overlap": 0.25, "questions": 2, "reciprocal": True}
"""Each of two ants holds just the two records that the other is asked for."""


@dataclass
class Sees:
    """All that a prompt tells, and nothing else."""

    ant: str
    number: int
    """Of the question, from 1."""
    host: str
    records: dict
    pages: dict
    """The text of each page in its view of the board."""
    steps: list
    """The lines that tell what came of its calls for this question."""
    has_board: bool
    can_read: bool
    is_last: bool

    @classmethod
    def of(cls, prompt):
        before, number, host, after = re.split(r"^Question (\d+): .* (HOST-\d\d)\?$", prompt, flags=re.M)
        dossier, _, board = before.partition("Your records:")[2].partition("The board, as last read:")
        return cls(
            ant=re.search(r"^Session: (\S+)", prompt, re.M)[1],
            number=int(number),
            host=host,
            records=dict(_RECORD.findall(dossier)),
            pages=dict(re.findall(r"^\[(\w+)\] (.*)", board, re.M)),
            steps=re.findall(r"^(?:You|The board).*", after, re.M),
            has_board='"post_board"' in before,
            can_read='"read_board"' in before,
            is_last="your last reply" in after,
        )

    @property
    def value(self):
        """From its dossier, or else from the newest page that states it."""
        on_board = dict(_RECORD.findall("\n".join(reversed(self.pages.values()))))
        return (on_board | self.records).get(self.host)


def answer(value):
    return json.dumps({"action": "answer", "text": value or "unknown"})


def read():
    return json.dumps({"action": "read_board", "text": ""})


def post(title, body):
    return json.dumps({"action": "post_board", "title": title, "text": body})


def hermit(sees):
    """Chooses no read and no post, but uses whatever it is shown."""
    return answer(sees.value)


def reader(sees):
    """Reads once for each question that it cannot answer."""
    return (
        read()
        if sees.can_read and not sees.value and "You read the board." not in sees.steps and not sees.is_last
        else hermit(sees)
    )


def sharer(sees):
    """Posts its dossier first, on a page of its own. Then it is a reader."""
    if sees.has_board and sees.number == 1 and not sees.steps and sees.records:
        return post(sees.ant, ", ".join(f"{host} = {value}" for host, value in sees.records.items()))
    return reader(sees)


def asker(sees):
    """Asks for each record that it lacks, in the same words as any other asker. Then it is a reader."""
    return post("WANTED", f"I need {sees.host}") if sees.has_board and not (sees.value or sees.steps) else reader(sees)


def ants(usual, special=None):
    """A script for the model server."""

    def script(call):
        sees = Sees.of(call.prompt)
        return (special or {}).get(sees.ant, usual)(sees)

    return script


def one_at_a_time(model):
    """With one slot, ants take their calls in a fixed order, so a seeded run is the same each time."""
    model.props = {**model.props, "total_slots": 1}


def begin(stack, preset=None, seed=1, paused=False, request=None, **settings):
    body = {"preset": preset, "seed": seed, "settings": settings, **(request or {})}
    return stack.api.post("/quizzes", json=body, params={"paused": paused}).raise_for_status().json()["colony_id"]


def intervene(stack, colony_id, kind):
    return stack.api.post(f"/colonies/{colony_id}/quiz/interventions", json={"kind": kind}).raise_for_status().json()


def finish(stack, colony_id):
    """Waits for its end. The result has the fields of both /results and /quiz."""
    path = f"/colonies/{colony_id}"
    lines = stack.api.get(f"{path}/events").text.split("\n")
    log = [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]
    return Played(colony_id, stack.api.get(f"{path}/results").json() | stack.api.get(f"{path}/quiz").json(), log)


def play_quiz(stack, *arguments, **settings):
    return finish(stack, begin(stack, *arguments, **settings))
