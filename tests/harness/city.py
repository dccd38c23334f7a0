"""Citizens and councils with known behaviour, and a whole city through the kernel's API.

`model.script = townsfolk("argue", verdicts=["clinics"])`, then `play_city(stack, "pandemic", ticks=60)`.
"""

import json
import re

from tests.harness.play import Played

GOOD = ("clinics", "lockdown")
BAD = ("ration_care", "public_meeting")
"""Against a pandemic, for the Board of Health and the Town Council."""
ONE_COUNCIL = {"key": "pandemic", "institutions": ["healthcare"]}
_OF_THE_CITY = ("city.", "citizen.", "crisis.", "debate.", "council.", "policy.", "factions.")


def asked(call):
    """`talk`, `reflect`, `speech` or `verdict`."""
    fields = call.body["response_format"]["json_schema"]["schema"]["properties"]
    kinds = {"stance": "talk", "thought": "reflect", "action": "verdict", "say": "speech"}
    return next(kind for field, kind in kinds.items() if field in fields)


def townsfolk(stance="agree", verdicts=GOOD):
    """A script for the model server.

    `stance` may be a function of the speaker's and the listener's names. A council chooses the first of `verdicts`
    that is open to it, or else waits.
    """

    def script(call):
        kind, who = asked(call), re.findall(r"^You are (?:the )?([^,.]+)", call.prompt, re.M)[-1]
        if kind == "talk":
            listener = re.search(r" you meet ([^,]+),", call.prompt)[1]
            taken = stance(who, listener) if callable(stance) else stance
            return json.dumps({"stance": taken, "say": f"{listener}, I can only {taken}."})
        if kind == "reflect":
            return json.dumps({"thought": f"{who} must hold on."})
        if kind == "speech":
            return json.dumps({"say": f"The {who} has weighed it."})
        offered = call.body["response_format"]["json_schema"]["schema"]["properties"]["action"]["enum"]
        action = next((verdict for verdict in verdicts if verdict in offered), "wait")
        return json.dumps({"action": action, "reason": f"We settled on {action}."})

    return script


def begin(stack, crisis=None, paused=False, **request):
    """In lockstep, for 12 ticks, unless the request says otherwise. A crisis is a preset's key or a request."""
    crisis = {"key": crisis} if isinstance(crisis, str) else crisis
    body = {"crisis": crisis, "seed": 1, "ticks": 12, "lockstep": True, **request}
    return stack.api.post("/cities", json=body, params={"paused": paused}).raise_for_status().json()["colony_id"]


def finish(stack, colony_id):
    """Waits for its end."""
    lines = stack.api.get(f"/colonies/{colony_id}/events").text.split("\n")
    log = [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]
    return Played(colony_id, stack.api.get(f"/colonies/{colony_id}/results").json(), log)


def play_city(stack, *arguments, **request):
    return finish(stack, begin(stack, *arguments, **request))


def logged(stack, colony_id, kind):
    """The first 200 events of a type, so far."""
    return stack.api.get(f"/colonies/{colony_id}/timeline", params={"type": kind, "limit": 200}).json()["items"]


def history(run):
    return [event["payload"] for event in run.log if event["type"].startswith(_OF_THE_CITY)]
