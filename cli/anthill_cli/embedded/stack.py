"""Finds the stack that is up for an ANTHILL_HOME, or starts one."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.keys import KEY_PREFIX
from anthill_cli.embedded.children import is_listening
from anthill_cli.embedded.home import Address, Home
from anthill_cli.embedded.services import STARTED_WITH, StartedWith, local_url, run_services
from anthill_cli.embedded.supervisor import start_supervisor, wait_if_last
from anthill_cli.terminal import say

_TRY = fcntl.LOCK_EX | fcntl.LOCK_NB


@contextmanager
def any_stack(settings: Settings) -> Iterator[tuple[Address, StartedWith | None]]:
    """The one at ANTHILL_URL, else one that is up, else a new one that lasts as long as anyone uses it.

    `StartedWith` is known only for this home's own stack.
    """
    if settings.anthill_url:
        yield Address(url=str(settings.anthill_url).rstrip("/"), secret=stack_secret(settings)), None
        return
    if _has_key(settings):  # its limited rights apply on this machine too, and it starts no stack
        yield Address(url=local_url(settings, "kernel"), secret=settings.secret), None
        return
    home, started = Home(settings.anthill_home), None
    home.prepare()
    try:
        while True:
            with home.lock("guests", fcntl.LOCK_SH):
                with (home.folder / "stack.lock").open("a") as lock, suppress(BlockingIOError):
                    fcntl.flock(lock, _TRY)
                    home.address_file.unlink(missing_ok=True)  # from a stack that was killed
                    if _compose_is_up(settings):
                        break
                    start_supervisor(settings, lock.fileno())
                if home.address_file.exists():
                    address = Address.model_validate_json(home.address_file.read_bytes())
                    started = _started_with(home)
                    yield address, started
                    return
            time.sleep(0.1)  # it is starting, or stopping
    finally:
        if started and not started.lasting:
            wait_if_last(home)
    yield Address(url=local_url(settings, "kernel"), secret=stack_secret(settings)), None


def _started_with(home: Home) -> StartedWith:
    try:
        return StartedWith.model_validate_json((home.folder / STARTED_WITH).read_bytes())
    except FileNotFoundError:
        raise AnthillError(f"The stack for {home.folder} does not say what its settings are. Restart it.") from None


def _has_key(settings: Settings) -> bool:
    return bool(settings.life_api_secret) and settings.secret.startswith(KEY_PREFIX)


def is_on_this_machine(settings: Settings) -> bool:
    return settings.anthill_url is None or settings.anthill_url.host in ("localhost", "127.0.0.1", "[::1]")


def stack_secret(settings: Settings) -> str:
    home = Home(settings.anthill_home)
    if settings.life_api_secret:
        return settings.secret
    running = home.address_file.exists() and Address.model_validate_json(home.address_file.read_bytes())
    if url := settings.anthill_url:  # this home's secret is for this home's stack alone
        if running and is_on_this_machine(settings) and url.port == httpx.URL(running.url).port:
            return running.secret
        raise AnthillError("ANTHILL_URL is set, and LIFE_API_SECRET is not. Set it to a key, or that stack's secret.")
    if _compose_is_up(settings):
        fix = "export LIFE_API_SECRET=$(docker compose exec kernel anthill secret)"
        raise AnthillError(f"Anthill is up in Compose, which has its own secret. In its folder: {fix}", "FORBIDDEN")
    home.prepare()
    return running.secret if running else home.secret()


def _compose_is_up(settings: Settings) -> bool:
    if is_listening(settings.port("kernel")):
        with suppress(httpx.HTTPError, ValueError, AttributeError):  # it is some other program
            health = httpx.get(f"{local_url(settings, 'kernel')}/health", trust_env=False).json()
            return bool(health.get("stack") == "compose")
    return False


@contextmanager
def own_stack(settings: Settings) -> Iterator[Address]:
    if _has_key(settings):
        raise AnthillError("LIFE_API_SECRET holds a key, which cannot be a stack's secret. Unset it to start a stack.")
    home = Home(settings.anthill_home)
    home.prepare()
    with home.lock("stack", _TRY) as ours:
        if not ours:
            raise AnthillError(f"A stack is already up for {home.folder}. Use it, or set another ANTHILL_HOME.")
        home.address_file.unlink(missing_ok=True)  # from a stack that was killed
        with run_services(settings, home, lasting=True) as address:
            health = httpx.get(f"{local_url(settings, 'guardians')}/health", trust_env=False).json()
            say(f"Sandbox: {health['sandbox']}.", "dim")
            yield address
