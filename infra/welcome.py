"""Prints the stack's addresses, a login link and the first commands to try, once Compose's services are healthy."""

import os
import sys
from collections.abc import Iterator, Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

from anthill.base.errors import AnthillError
from anthill.base.settings import load_settings, misspelt
from anthill.serving.logins import TICKET_HOURS, Logins


def lines(environment: Mapping[str, str], secret: str) -> Iterator[str]:
    bind = ip_address(environment["ANTHILL_BIND"])
    host = f"[{bind}]" if bind.version == 6 else str(bind)
    host = "localhost" if host == "127.0.0.1" or bind.is_unspecified else host
    yield f"Anthill is up at http://{host}:8001 (API reference at /docs). Nothing runs until you ask."
    yield f"  The ant farm:   {Logins(secret).link(f'http://{host}:8006')}"
    yield f"                  (once, in {TICKET_HOURS} hours; `docker compose exec kernel anthill farm` prints more)"
    yield "  Check it:       docker compose run --rm diag"
    yield '  Get the secret: export LIFE_API_SECRET="$(docker compose exec -T kernel anthill secret)"'
    yield '  Fix a project:  anthill run "Make the tests pass" --repo FOLDER --check "pytest -q"'
    yield f'  Start a life:   curl -X POST -H "X-Life-Secret: $LIFE_API_SECRET" http://{host}:8001/init'
    yield f"  Watch it:       curl http://{host}:8005/status"
    yield f"  Its apps:       {environment['ANTHILL_APPS_URL']}/svc/NAME/"
    if not (url := environment.get("OPENAI_BASE_URL")):
        yield "The first start downloads a model, and work waits for it: docker compose logs -f llama"
        if environment.get("HAS_KEY"):
            yield "OPENAI_API_KEY is not used, because OPENAI_BASE_URL is not set. Set it to use your provider."
    elif urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0"):
        yield "OPENAI_BASE_URL points at the proxy's own container. For this machine, use host.docker.internal."
    yield from (f".env: {slip}" for slip in misspelt(environment))


if __name__ == "__main__":
    try:
        print(*lines(os.environ, load_settings().secret), sep="\n")
    except AnthillError as error:
        sys.exit(str(error))
