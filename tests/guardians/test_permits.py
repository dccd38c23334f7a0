"""A fetch that waits for a person, through a whole run, against a server that the test starts."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.harness.approvals import watched
from tests.harness.model import in_turn
from tests.harness.projects import BROKEN, FIX
from tests.harness.stack import wait_for


class Manual(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits += 1
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"Adding uses a plus.")


@pytest.fixture
def manual():
    with HTTPServer(("127.0.0.2", 0), Manual) as server:
        server.visits = 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_one_yes_is_one_fetch_and_the_wait_costs_no_slot_and_no_token(guarded, model, manual):
    url = f"http://127.0.0.2:{manual.server_port}/add"
    forbidden = f"http://127.0.0.1:{model.server_port}/props"
    model.script = in_turn(f"FETCH {forbidden}", f"FETCH {url}", f"FETCH {url}", FIX)
    files = {"calc.py": BROKEN, "check.py": "from calc import add\n\nassert add(1, 2) == 3\n"}
    with watched(guarded, files, check="python -S check.py", approvals=["outside_http", "delete"]) as run:
        [first] = run.waiting()
        assert (first["tool"], first["arguments"], manual.visits) == ("fetch", {"method": "GET", "url": url}, 0)
        assert "cannot be allowed" in model.calls[1].prompt  # and nobody was asked about that one
        wait_for(lambda: guarded.api.get("/slots").json()["busy"] == 0)
        wait_for(lambda: guarded.client("cells").get("/health").json()["active_cells"] == 0)

        run.decide(first, True).raise_for_status()
        [second] = run.waiting()
        assert "Adding uses a plus." in model.calls[2].prompt
        run.decide(second, False, reason="You have read it.").raise_for_status()

        played = run.played()  # the fix deletes nothing, so it lands unasked
        assert (played.status, played["model_calls"], manual.visits) == ("verified", 4, 1)
        assert "a person said no: You have read it." in model.calls[3].prompt
        assert len(played.events("turn.opened")) == 1
