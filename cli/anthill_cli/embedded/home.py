"""The ANTHILL_HOME folder, with its secret and locks, and a stack's address and login links."""

import fcntl
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.formats import mark, require_readable
from anthill.base.settings import PORT_OFFSETS
from anthill.base.wire import Wire
from anthill.clients.problems import raise_problem
from anthill.contracts.kernel.keys import KEY_PREFIX, Ticket
from anthill.serving.logins import Logins, login_link


class Address(Wire):
    url: str
    secret: str

    def farm_link(self, colony_id: str | None = None) -> str:
        """The link that is printed unasked. It logs in only on a terminal outside CI, whose output is recorded."""
        if sys.stderr.isatty() and not os.environ.get("CI"):
            return self.login_link(colony_id)
        page = f"#/colonies/{colony_id}" if colony_id else ""
        return f"{self._dashboard()}/{page} (`anthill farm` prints a link that logs you in)"

    def login_link(self, colony_id: str | None = None) -> str:
        return login_link(self._dashboard(), self._ticket(), colony_id)

    def _dashboard(self) -> str:
        """Assumes the default offset between its port and the kernel's."""
        kernel = httpx.URL(self.url)
        if kernel.port is None:  # it is behind a proxy, which could have the dashboard anywhere
            return "YOUR_DASHBOARD"
        port = kernel.port - PORT_OFFSETS["kernel"] + PORT_OFFSETS["dashboard"]
        return str(kernel.copy_with(port=port, userinfo=b"", raw_path=b"/")).rstrip("/")

    def _ticket(self) -> str:
        """The secret can sign a ticket here. An API key has to get one from the kernel."""
        if not self.secret.startswith(KEY_PREFIX):
            return Logins(self.secret).ticket(None)
        url = f"{self.url.rstrip('/')}/api/v1/keys/self/ticket"
        try:
            answer = httpx.post(url, headers={"X-Life-Secret": self.secret}, timeout=60, trust_env=False)
        except httpx.TransportError as error:
            cause = f"A link for a key comes from the kernel, and {self.url} is unreachable ({error})."
            raise AnthillError(f"{cause} Start it, or correct ANTHILL_URL.", "SERVICE_DOWN") from None
        raise_problem(answer)
        return Ticket.model_validate_json(answer.content).ticket


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.secret_file = folder / "secret"
        self.address_file = folder / "stack.json"

    def prepare(self) -> None:
        require_readable(self.folder, "set ANTHILL_HOME to another folder")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any((self.folder / name).exists() for name in ("format", ".gitignore")):
            write_private(self.folder / ".gitignore", "*\n")  # in case it lies inside a project
        mark(self.folder)

    def subfolder(self, name: str) -> Path:
        (self.folder / name).mkdir(mode=0o700, exist_ok=True)
        return self.folder / name

    def secret(self) -> str:
        if not (self.secret_file.exists() and self.secret_file.read_text().strip()):
            write_private(self.secret_file, f"{secrets.token_urlsafe(32)}\n")
        return self.secret_file.read_text().strip()

    @contextmanager
    def lock(self, name: str, mode: int) -> Iterator[bool]:
        """Yields whether we got the lock. The system releases it if we die, so it is never stale."""
        with (self.folder / f"{name}.lock").open("a") as file:
            try:
                fcntl.flock(file, mode)
                locked = True
            except BlockingIOError:
                locked = False
            yield locked
