"""Guards outbound requests against SSRF: an allowlist, checked after DNS, which never admits Anthill's own services."""

import asyncio
import re
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx2 as httpx

from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import PORT_OFFSETS, QUEUE_PORT_OFFSET, Settings

Address = IPv4Address | IPv6Address

_ENTRY = re.compile(r"(?:\[(?P<bracketed>[^]]+)\]|(?P<plain>[^:]+))(?::(?P<port>[0-9]{1,5}))?|(?P<v6>.+)")
_NAME = re.compile(r"(\*\.)?([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")
_COMPOSE_NAMES = (
    *("kernel", "guardians", "proxy", "cell-runtime", "monitor", "attention", "dashboard"),
    *("redis", "qdrant", "traefik", "prometheus", "llama"),
)
_STORE_PORTS = (6379, 6333, 6334)  # Redis and Qdrant
_LOCALHOST = (ip_address("127.0.0.1"), ip_address("::1"))


@dataclass(frozen=True)
class _Rule:
    target: str | IPv4Network | IPv6Network
    port: int | None


class Allowlist:
    """Does no I/O: the caller resolves names. With `all_public`, only private addresses need an entry."""

    def __init__(self, entries: Iterable[str], setting: str, *, all_public: bool = False) -> None:
        self._setting = setting
        self._all_public = all_public
        self._rules = [self._parse(entry) for entry in entries]

    def check_host(self, host: str, port: int) -> None:
        """Call it before DNS, because a look-up can leak data too."""
        if (address := _as_address(host)) is not None:
            listed = self._has_address(address, port) or (self._all_public and is_public(address))
        elif self._all_public:
            listed = True
        else:
            names = (rule.target for rule in self._rules if isinstance(rule.target, str) and rule.port in (None, port))
            listed = any(host.endswith(name[1:]) if name.startswith("*") else host == name for name in names)
        if not listed:
            fix = f"{host}:{port}" if address in _LOCALHOST else host
            raise Refusal(f"port {port} of {host[:255]} is not allowed; the operator can add {fix} to {self._setting}")

    def choose(self, host: str, port: int, addresses: Sequence[Address]) -> list[Address]:
        """Those of the host's addresses that may be reached: at least one."""
        self.check_host(host, port)
        if allowed := [address for address in addresses if is_public(address) or self._has_address(address, port)]:
            return allowed
        cause = f"{host} leads to {addresses[0]}, which is not public"
        raise Refusal(f"{cause}; the operator can add that address and port to {self._setting}")

    def _has_address(self, address: Address, port: int) -> bool:
        # The embedded stack's Redis and model server take any free port of localhost, so there the port must be listed.
        ports = (port,) if address in _LOCALHOST else (port, None)
        return not address.is_unspecified and any(
            not isinstance(rule.target, str) and address in rule.target and rule.port in ports for rule in self._rules
        )

    def _parse(self, entry: str) -> _Rule:
        if (found := _ENTRY.fullmatch(entry.lower())) and 0 < int(found["port"] or 1) < 65_536:
            host = found["bracketed"] or found["plain"] or found["v6"]
            port = int(found["port"]) if found["port"] else None
            if _NAME.fullmatch(host.removesuffix(".")):
                return _Rule(host.removesuffix("."), port)
            with suppress(ValueError):
                return _Rule(ip_network(host, strict=False), port)
        raise AnthillError(
            f"{self._setting} is not valid: {entry[:80]!r} is not a name, *.suffix, address or network, "
            "with or without :port. Fix it in the environment or .env."
        )


class Destinations:
    def __init__(self, allowlist: Allowlist, settings: Settings) -> None:
        self._allowlist = allowlist
        urls = [*map(settings.url, PORT_OFFSETS), settings.apps_url, settings.openai_base_url]
        if settings.anthill_redis_url:
            urls.append(settings.redis_url)
        self._servers = [_host_and_port(httpx.URL(str(url))) for url in urls if url]
        self._containers = _COMPOSE_NAMES if settings.anthill_runner else ()
        self._ports = {*_STORE_PORTS, *(settings.anthill_port_base + 1 + step for step in range(QUEUE_PORT_OFFSET))}
        self._transport: httpx.AsyncHTTPTransport | None = None

    def check_name(self, url: httpx.URL) -> None:
        """As much of `check` as needs no look-up."""
        host, port = _host_and_port(url)
        if host in _COMPOSE_NAMES or (host, port) in self._servers:
            raise _control_plane(host, port)
        self._allowlist.check_host(host, port)

    async def check(self, url: httpx.URL) -> list[Address]:
        """The addresses at which `url` may be reached."""
        self.check_name(url)
        host, port = _host_and_port(url)
        if not (addresses := await _resolve(host)):
            raise AnthillError(f"The name {host} has no address. Check its spelling.", "FETCH_FAILED", 502)
        allowed = self._allowlist.choose(host, port, addresses)
        ours = {name for name, used in self._servers if used == port}
        if not all(map(is_public, allowed)):
            if port in self._ports:  # by whatever address of this machine or its containers
                raise _control_plane(host, port)
            ours.update(self._containers)
        for taken in await asyncio.gather(*map(_resolve, ours)):
            # A server on this machine may be listening on all of its addresses.
            here = any(address.is_loopback for address in taken)
            if any(address in taken or (here and _is_this_machine(address)) for address in allowed):
                raise _control_plane(host, port)
        return allowed

    async def send(self, request: httpx.Request) -> httpx.Response:
        """Send to a checked address, following no redirect. The Host header and certificate still use the name."""
        url = request.url
        *others, last = await self.check(url)
        # Connections are pooled by address, so one that was verified for a name must not be kept for another.
        self._transport = self._transport or httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))
        transport = self._transport

        async def connect(address: Address) -> httpx.Response:
            pinned = httpx.Request(
                request.method,
                url.copy_with(host=str(address)),
                headers=request.headers,
                stream=request.stream,
                extensions=request.extensions | {"sni_hostname": _host_and_port(url)[0]},
            )
            return await transport.handle_async_request(pinned)

        for address in others:
            with suppress(httpx.ConnectError):
                return await connect(address)
        return await connect(last)


def _as_address(host: str) -> Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_public(address: Address) -> bool:
    """IPv6 forms that wrap an IPv4 address do not count, whatever they wrap."""
    if isinstance(address, IPv6Address) and (address.sixtofour or address.teredo or address.is_site_local):
        return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def port_of(url: httpx.URL) -> int:
    return url.port if url.port is not None else {"https": 443, "redis": 6379}.get(url.scheme, 80)


def _host_and_port(url: httpx.URL) -> tuple[str, int]:
    return url.raw_host.decode().lower().removesuffix("."), port_of(url)


async def _resolve(host: str) -> list[Address]:
    if (address := _as_address(host)) is not None:
        return [address]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        return []
    return [address for *_, place in found if (address := _as_address(str(place[0]))) is not None]


def _is_this_machine(address: Address) -> bool:
    """Only an address of our own can be bound. Nothing is sent."""
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.bind((str(address), 0))
        return True
    return False


def _control_plane(host: str, port: int) -> Refusal:
    return Refusal(f"port {port} of {host} is part of Anthill itself, which cannot be allowed")
