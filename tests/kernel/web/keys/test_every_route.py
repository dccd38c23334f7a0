"""Every route and socket of the kernel, found from the app itself, tried directly and through the dashboard."""

import json
import re
from dataclasses import dataclass
from unittest.mock import MagicMock

from fastapi.routing import iter_route_contexts

from anthill.base.settings import Settings
from anthill.contracts.kernel.keys import KEY_PREFIX
from anthill_dashboard.api import create_api as create_dashboard
from anthill_kernel.app import create_api
from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX
from tests.harness.stack import SECRET

OPEN = {"/health", "/openapi.json", "/docs", "/docs/oauth2-redirect", "/static-offline-docs"}
OPEN_ON_LOOPBACK = {"/metrics", "/state", "/events", "/cells", "/cells/{cell_id}"}
OPEN_ON_LOOPBACK |= {"/runtime/cells", "/runtime/cells/{cell_id}"}
ROLES = ("view", "operate", "admin")
GOAL = "Make the tests of the unannounced product pass"
MISSING = "no-such-colony"
SETTINGS = Settings(life_api_secret=SECRET)


@dataclass
class Route:
    method: str
    path: str
    declared: str | None

    def at(self, colony_id, query=""):
        return re.sub(r"{[\w:]+}", "a" * 16, self.path.replace("{colony_id}", colony_id)) + query

    @property
    def reads(self):
        return self.method in ("GET", "SOCKET")

    @property
    def scoped(self):
        return "{colony_id}" in self.path

    @property
    def needs(self):
        return self.declared or ("admin" if not self.scoped else "view" if self.reads else "operate")


def routes_of(app):
    return [
        Route(method, route.path, getattr(route.endpoint, "least_role", None))
        for route in iter_route_contexts(app.routes)
        for method in sorted(route.methods or ["SOCKET"])
        if method != "HEAD"
    ]


def test_no_route_or_socket_lets_in_a_stranger_another_owner_or_a_lower_role(stack, model, holder, door):
    routes = routes_of(create_api(MagicMock(services=MagicMock(settings=SETTINGS))))
    served = stack.client("kernel").get("/openapi.json").json()["paths"]
    assert set(served) < {re.sub(r":\w+}", "}", route.path) for route in routes}
    assert {"GET", "SOCKET"} == {route.method for route in routes if route.path.endswith("_farm/feed")}

    ana, viewer = holder("ana", "operate"), holder("ana", "view")
    bob, gone = holder("bob", "operate"), holder("ana", "admin")
    stack.api.delete(f"/keys/{gone.key_id}").raise_for_status()
    model.script = in_turn(FIX)
    run = play(ana.kernel, CALC, task=GOAL, colony_id="unannounced")
    assert run.status == "verified"

    nobody, remote = door("kernel", None), door("kernel", None, Host="elsewhere.example")
    strangers = {
        "kernel": {"wrong": door("kernel", KEY_PREFIX + "0" * 64), "revoked": gone.kernel},
        "relay": {"no session": door("dashboard", None), "revoked": gone.relay},
    }
    faults = []

    def expect(holds, route, what):
        if not holds:
            faults.append(f"{route.method} {route.path}: {what}")

    for route in routes:
        here = route.at(run.id)
        status, body = nobody.ask(route.method, here)
        if route.method == "GET" and route.path in OPEN | OPEN_ON_LOOPBACK:
            expect(status != 403 and "unannounced" not in body, route, "is shut, or shows an owner's data")
            if route.path in OPEN:
                continue
            status, _ = remote.ask(route.method, here)
        expect(status == 403, route, "needs no key")

        for way in ("kernel", "relay") if route.path.startswith("/api/v1/") else ("kernel",):
            for name, stranger in strangers[way].items():
                expect(stranger.ask(route.method, here)[0] == 403, route, f"{way} lets in: {name}")
            if lower := {"operate": viewer, "admin": ana}.get(route.needs):
                status, _ = getattr(lower, way).ask(route.method, route.at(run.id, f"?colony_id={run.id}"))
                expect(status == 403, route, f"{way} lets in a role below {route.needs}")
            if route.needs == "admin":
                continue
            other = getattr(bob, way)
            query = "" if route.scoped else "?colony_id="
            theirs, missing = (
                other.ask(route.method, route.at(name, query and query + name)) for name in (run.id, MISSING)
            )
            alike = theirs == (missing[0], missing[1].replace(MISSING, run.id))
            expect(alike and theirs[0] == 404, route, f"{way} tells another owner {theirs}")
            if route.method == "GET" and not route.scoped:
                expect("unannounced" not in other.ask("GET", here)[1], route, f"{way} lists another owner's data")

        if route.reads and route.needs == "view":
            status, body = viewer.relay.ask(route.method, here)
            expect(status != 403 and "COLONY_NOT_FOUND" not in body, route, "shuts its owner out")
    assert not faults, "\n".join(faults)

    for way in (bob.kernel, bob.relay):
        assert way.api.get("/colonies").json()["total"] == 0
        with way.socket("/api/v1/ws/events") as socket:
            socket.send(json.dumps({"type": "subscribe", "colony_id": run.id}))
            assert json.loads(socket.recv())["error_code"] == "COLONY_NOT_FOUND"
    assert run.id in viewer.relay.api.get("/colonies").text


def test_the_dashboard_has_no_way_in_but_the_relay():
    paths = {route.path for route in iter_route_contexts(create_dashboard(MagicMock(), SETTINGS).routes)}
    assert paths - OPEN == {"/metrics", "/session", "/api/v1/{_:path}", ""}  # the last is the page itself
