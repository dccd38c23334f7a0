"""git's own HTTP back end on loopback, with the faults that a real server can have."""

import base64
import os
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LISTED = "127.0.0.2"
"""The shared stack may clone from this address, and from no other private one."""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server
        server.seen.append(self.headers)
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if server.silent:
            self.rfile.read()
        elif server.moved_to:
            self._send(301, f"Location: {server.moved_to}{self.path}\r\n\r\n".encode())
        elif server.login and self.headers["authorization"] != f"Basic {base64.b64encode(server.login).decode()}":
            self._send(401, b"WWW-Authenticate: Basic\r\n\r\n")
        elif self.path.startswith("/page/"):
            self._send(200, b"Content-Type: text/html\r\n\r\n<h1>Sign in</h1>")
        else:
            output = self._back_end(body)
            self._send(int(output[8:11]) if output.startswith(b"Status: ") else 200, output)

    do_POST = do_GET

    def _back_end(self, body):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("git-protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("content-type", ""),
        }
        return subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout

    def _send(self, status, headers_and_body):
        with suppress(ConnectionError):
            self.wfile.write(f"HTTP/1.0 {status} -\r\n".encode() + headers_and_body)


@contextmanager
def git_server(root, host=LISTED, login=None, moved_to=None, silent=False):
    """Serves each repository in `root` under its folder's name."""
    with ThreadingHTTPServer((host, 0), _Handler) as server:
        server.root, server.login, server.moved_to, server.silent, server.seen = root, login, moved_to, silent, []
        server.place = f"{host}:{server.server_port}"
        server.url = f"http://{server.place}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
