"""A receiver of webhooks on loopback, which verifies them with the very code in the manual."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.harness.compose import ROOT
from tests.harness.git_server import LISTED

_MANUAL = {}
exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S)[1], _MANUAL)
is_genuine = _MANUAL["is_genuine"]


@dataclass
class Post:
    path: str
    headers: Message
    body: bytes

    @property
    def news(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server = self.server
        server.posts.append(Post(self.path, self.headers, self.rfile.read(int(self.headers["content-length"]))))
        server.awake.wait()
        with suppress(OSError):
            self.wfile.write(server.answers.pop(0) if server.answers else answer(204))


class _Server(ThreadingHTTPServer):
    request_queue_size = 32


def answer(status, *headers):
    return "\r\n".join([f"HTTP/1.0 {status} Status", *headers, "", ""]).encode()


@contextmanager
def receiver(*answers):
    """It gives `answers` in turn, and then 204. While `awake` is clear, it takes posts and does not answer."""
    with _Server((LISTED, 0), _Handler) as server:
        server.answers, server.posts, server.awake = list(answers), [], threading.Event()
        server.awake.set()
        server.place = f"{LISTED}:{server.server_port}"
        server.url = f"http://{server.place}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.awake.set()
            server.shutdown()
