"""The destination check. Addresses other than the loopback's are only ever classified, never looked up or called."""

import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from ipaddress import ip_address

import httpx2 as httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.destinations import Allowlist, Destinations, is_public
from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import Settings

LISTED = ["api.example.com", "*.example.org:443", "192.0.2.0/24", "10.1.2.3:8080", "[2001:db8::/32]:80", "fd00::1"]


def allows(host, port, *addresses):
    try:
        return [str(a) for a in Allowlist(LISTED, "LIST").choose(host, port, [*map(ip_address, addresses or [host])])]
    except Refusal:
        return []


def test_a_name_and_its_private_address_must_both_be_listed():
    assert allows("api.example.com", 80, "10.0.0.1", "192.0.2.7") == ["192.0.2.7"]
    assert allows("a.b.example.org", 443, "192.0.2.7")
    assert not allows("api.example.com", 80, "10.1.2.3")
    for host, port in (("example.org", 443), ("notexample.org", 443), ("a.example.org", 80), ("x.api.example.com", 80)):
        assert not allows(host, port, "192.0.2.7")


def test_an_address_is_matched_by_network_and_port():
    assert allows("192.0.2.200", 1) and allows("10.1.2.3", 8080) and allows("2001:db8::5", 80) and allows("fd00::1", 9)
    assert not (allows("198.51.100.1", 80) or allows("10.1.2.3", 80) or allows("2001:db8::5", 443))


@pytest.mark.parametrize(
    "address", ["10.0.0.1", "100.64.0.1", "203.0.113.1", "fd00::1", "64:ff9b::10.0.0.1", "2002:a00:1::"]
)
def test_private_addresses_are_not_public_however_they_are_wrapped(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize(
    "entry", ["*", "http://example.com", "example.com:0", "example.com/x", "10.0.0.0/33", "a*.example.com"]
)
def test_a_bad_entry_is_named(entry):
    with pytest.raises(AnthillError, match="LIST is not valid") as raised:
        Allowlist([entry], "LIST")
    assert entry in str(raised.value)


@given(st.text("ab.*:/[]019-é", max_size=12))
def test_no_entry_lets_in_a_name_that_it_does_not_spell(entry):
    with pytest.raises(AnthillError):
        Allowlist([entry], "LIST").check_host("example.net", 80)


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.headers["host"].encode())


@pytest.mark.needs("openssl")
async def test_a_pinned_connection_is_verified_by_name_and_never_reaches_the_control_plane(tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run([*make.split(), "-addext", "subjectAltName=DNS:localhost"], cwd=tmp_path, check=True)  # noqa: ASYNC221
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with HTTPServer(("127.0.0.1", 0), Hello) as server:
        server.socket, port = context.wrap_socket(server.socket, server_side=True), server.server_port
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        async def get(host, **settings):
            destinations = Destinations(Allowlist(["localhost", f"127.0.0.1:{port}"], "LIST"), Settings(**settings))
            return await (await destinations.send(httpx.Request("GET", f"https://{host}:{port}/"))).aread()

        assert await get("localhost") == f"localhost:{port}".encode()
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            await get("127.0.0.1")
        for setting, scheme in (("openai_base_url", "https"), ("anthill_redis_url", "redis"), ("kernel_url", "http")):
            with pytest.raises(Refusal, match="Anthill itself"):
                await get("localhost", **{setting: f"{scheme}://127.0.0.1:{port}"})
        server.shutdown()
