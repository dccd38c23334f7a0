"""Nurse, against servers that these tests start. 127.0.0.2 and 127.0.0.3 are allowed, and 127.0.0.9 is not."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from anthill.contracts.turn.tools import RECEIPT_KEY_HEADER
from tests.harness.guardians import call, refused

BOMB = gzip.compress(b"0" * 20_000_000, 1)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        self.server.seen.append((self.command, {name.lower(): value for name, value in self.headers.items()}, body))
        route, _, query = self.path[1:].partition("?")
        self.send_response(int(route) if route.isdigit() else 200)
        self.send_header("Location", unquote(query) or self.path)
        self.send_header("Content-Encoding", "gzip" if route == "bomb" else "identity")
        self.end_headers()
        self.wfile.write(BOMB if route == "bomb" else b"hello")
        if route == "stall":
            self.rfile.read()

    do_POST = do_GET


@pytest.fixture
def serve():
    servers = []

    def start(address):
        servers.append(server := ThreadingHTTPServer((address, 0), Handler))
        server.seen, server.url = [], f"http://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_listed_server_is_reached_and_its_status_passed_on(ant, serve):
    server = serve("127.0.0.2")
    headers = {"X-Own": "1", "Host": "other", "X-Life-Secret": "x"}
    fetched = call(ant, "/nurse/post", url=f"{server.url}/418", json_body={"a": 1}, headers=headers)
    assert (fetched["status_code"], fetched["body"], fetched["headers"]["location"]) == (418, "hello", "/418")
    [(method, headers, body)] = server.seen
    assert (method, json.loads(body), headers["x-own"], f"http://{headers['host']}") == (
        "POST",
        {"a": 1},
        "1",
        server.url,
    )
    assert "x-life-secret" not in headers and "authorization" not in headers


def test_an_unlisted_server_is_not_reached_by_any_spelling_or_redirect(ant, serve):
    listed, unlisted, local = serve("127.0.0.2"), serve("127.0.0.9"), serve("127.0.0.1")
    for url in (
        unlisted.url,
        f"http://[::ffff:127.0.0.9]:{unlisted.server_port}",
        f"http://{127 * 2**24 + 9}:{unlisted.server_port}",
        f"{listed.url}/302?{unlisted.url}",
        local.url,
        f"http://localhost:{local.server_port}",
    ):
        assert "NURSE_ALLOWLIST" in refused(ant, "/nurse/get", 403, url=url)["detail"]
    assert unlisted.seen == local.seen == []


def test_the_control_plane_is_out_of_reach_though_its_network_is_listed(ant, operator, guarded, model):
    ports = [*(guarded.port_base + offset for offset in (1, 2, 3, 4, 5, 8)), model.url.split(":")[2].split("/")[0]]
    for client in (ant, operator):
        for port in ports:
            assert (
                "Anthill itself" in refused(client, "/nurse/get", 403, url=f"http://127.0.0.1:{port}/health")["detail"]
            )
            refused(client, "/nurse/get", 403, url=f"http://localhost:{port}/health")
    [redis] = [link.laddr for link in guarded.service("redis-server").net_connections() if link.status == "LISTEN"]
    refused(ant, "/nurse/get", 403, url=f"http://127.0.0.1:{redis.port}/")


def test_credentials_follow_a_redirect_only_within_their_origin(ant, serve):
    first, second = serve("127.0.0.2"), serve("127.0.0.3")
    url = f"{first.url}/307?/303?{second.url}/"
    call(ant, "/nurse/post", url=url, headers={"Authorization": "a", "X-Api-Key": "b", "Cookie": "c"}, json_body=1)
    hops = [
        (method, {"authorization", "x-api-key", "cookie"} & headers.keys(), body)
        for method, headers, body in first.seen + second.seen
    ]
    assert [(method, len(kept), body) for method, kept, body in hops] == [
        ("POST", 3, "1"),
        ("POST", 3, "1"),
        ("GET", 0, ""),
    ]


def test_size_time_and_redirects_are_bounded(ant, serve):
    server = serve("127.0.0.2")
    assert "5 times" in refused(ant, "/nurse/get", 502, url=f"{server.url}/302")["detail"] and len(server.seen) == 6
    bomb = call(ant, "/nurse/get", url=f"{server.url}/bomb")
    assert (bomb["body"], bomb["truncated"]) == ("0" * 5000, True)
    assert "NURSE_TIMEOUT" in refused(ant, "/nurse/get", 504, url=f"{server.url}/stall")["detail"]


def test_a_bad_request_names_its_cause(ant, serve):
    server = serve("127.0.0.2")
    assert "http://" in refused(ant, "/nurse/get", 403, url=server.url.replace("http", "ftp"))["detail"]
    assert "password" in refused(ant, "/nurse/get", 403, url=server.url.replace("//", "//a:b@"))["detail"]
    assert refused(ant, "/nurse/get", 422, url=f"{server.url}x/")["detail"].startswith("url")
    assert refused(ant, "/nurse/get", 422, url=server.url, headers={"A": "b\r\nC: d"})["detail"].startswith("headers")
    assert server.seen == []
    assert refused(ant, "/nurse/get", 502, url=server.url.replace("http", "https"))["error_code"] == "FETCH_FAILED"


def test_a_fetch_with_a_key_is_sent_once_whatever_came_of_it(ant, serve):
    server = serve("127.0.0.2")
    for key, sent in (("1.0", 1), ("1.0", 1), ("2.0", 2), (None, 3), (None, 4)):
        headers = {RECEIPT_KEY_HEADER: key} if key else {}
        fetched = ant.post("/nurse/get", json={"url": server.url}, headers=headers).json()
        assert (fetched["body"], len(server.seen)) == ("hello", sent)
    ant.headers[RECEIPT_KEY_HEADER] = "3.0"
    for _ in range(2):
        assert "redirects more than" in refused(ant, "/nurse/get", 502, url=f"{server.url}/302")["detail"]
        assert len(server.seen) == 4 + 6
