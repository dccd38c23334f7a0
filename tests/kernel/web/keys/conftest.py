from contextlib import ExitStack
from dataclasses import dataclass

import httpx2 as httpx
import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect


@dataclass
class Door:
    """One credential, at the kernel or at the dashboard's relay."""

    api: httpx.Client
    handshake: dict

    def socket(self, path):
        return connect(str(self.api.base_url.join(path)).replace("http", "ws", 1), proxy=None, **self.handshake)

    def ask(self, method, path):
        """The status, and the body unless it is a stream. A socket that opens is 101."""
        if method == "SOCKET":
            try:
                with self.socket(path):
                    return 101, ""
            except InvalidStatus as refusal:
                return refusal.response.status_code, refusal.response.body.decode()
        with self.api.stream(method, self.api.base_url.join(path)) as answer:
            endless = "event-stream" in answer.headers.get("content-type", "")
            return answer.status_code, "" if endless else answer.read().decode(errors="replace")


@dataclass
class Holder:
    key: str
    key_id: str
    session: str
    kernel: Door
    relay: Door


@pytest.fixture
def door(stack):
    with ExitStack() as clients:

        def door(service, token, **headers):
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            base = f"http://127.0.0.1:{stack.port_base + {'kernel': 1, 'dashboard': 6}[service]}/api/v1"
            api = clients.enter_context(httpx.Client(base_url=base, headers=headers, timeout=120))
            page = {"subprotocols": ["anthill", token or "none"]}
            return Door(api, {"additional_headers": headers} if service == "kernel" else page)

        yield door


@pytest.fixture
def log_in(stack):
    with stack.client("dashboard", None) as dashboard:
        yield lambda given: dashboard.post("/session", headers={"Authorization": f"Bearer {given}"})


@pytest.fixture
def holder(stack, door, log_in):
    """Makes a key, and logs a browser in with it. Every key that the test made is revoked afterwards."""

    def ids():
        return {key["key_id"] for key in stack.api.get("/keys?limit=200").json()["items"]}

    def holder(owner, role):
        made = stack.api.post("/keys", json={"name": f"{owner}'s", "owner": owner, "role": role}).json()
        session = log_in(made["key"]).raise_for_status().json()["token"]
        return Holder(made["key"], made["key_id"], session, door("kernel", made["key"]), door("dashboard", session))

    before = ids()
    yield holder
    for key_id in ids() - before:
        stack.api.delete(f"/keys/{key_id}")
