"""Decides which of a user's files are left out of a colony's source: secrets, installed dependencies and caches."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from fnmatch import fnmatchcase

from anthill.base.errors import AnthillError
from anthill.selection.detectors import secrets_in
from anthill.selection.wire import MAX_LEFT_OUT, Kind, LeftOut

_CACHES = re.compile(r"(^|/)((\.git|__pycache__|\.[^/]*_cache|\.hypothesis)/|(\.git|\.DS_Store|~\$[^/]*|Icon\r)$)")
_DEPENDENCIES = re.compile(r"(venv/|(.*?/)??(\.venv|node_modules|\.tox|\.nox|\.direnv)(/|$))")
_ENVIRONMENT_MARK = re.compile(r"(.+/)(pyvenv\.cfg|conda-meta/[^/]+)")
_SECRET_NAME = re.compile(
    r"(^|/)(\.env([._-][^/]*)?|[^/]*\.env|\.envrc([._-][^/]*)?|\.dev\.vars|[._]netrc|\.pgpass|\.my\.cnf|\.pypirc|\.s3cfg"
    r"|\.boto|\.git-credentials|\.htpasswd|\.vault[_-](token|pass\w*)|\.dockercfg|\.docker/config\.json|kubeconfig"
    r"|\.\w+_history|id_(rsa|dsa|ecdsa|ed25519)([_-][^/.]*)?|\.(ssh|aws|azure|gnupg|kube|secrets)/.*"
    r"|\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|cfg|conf|xml|csv|txt|properties))?"
    r"|(client_secret|service[_-]?account)[^/]*\.json|[^/]*\.(key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate))$",
    re.IGNORECASE,
)
_COPY = re.compile(r"(~|\.(bak|backup|old|orig|save)| copy( \d+)?| \(\d+\))$", re.IGNORECASE)
_TEMPLATE = re.compile(r"(^|[/._-])(example|sample|template|dist)(\.env)?$", re.IGNORECASE)


def is_generated(path: str) -> bool:
    """A cache or an installed dependency, as far as its path alone tells."""
    return bool(_CACHES.search(path) or _DEPENDENCIES.match(path))


def folders_of(path: str) -> Iterator[str]:
    """From the top down, each with a slash at the end."""
    return (path[: slash.end()] for slash in re.finditer("/", path))


def matches(path: str, pattern: str) -> bool:
    """`pattern` is a path, a folder or a glob."""
    pattern = pattern.removeprefix("./").rstrip("/")
    return f"{path}/".startswith(f"{pattern}/") or fnmatchcase(path, pattern)


def readable(path: str) -> str:
    """A name that is not UTF-8 cannot go into JSON as it is."""
    return path.encode(errors="surrogateescape").decode(errors="replace")


class Rule:
    """Decides on the files of one folder, and records what it left out, except for caches."""

    def __init__(self, include: Sequence[str] = (), paths: Iterable[str] = ()) -> None:
        """`paths` are searched for virtual or conda environments of any name."""
        self._include = include
        self._environments = tuple({mark[1] for path in paths if (mark := _ENVIRONMENT_MARK.fullmatch(path))})
        self._left_out: dict[str, LeftOut] = {}

    @property
    def left_out(self) -> list[LeftOut]:
        """Secrets first."""
        return sorted(self._left_out.values(), key=lambda one: (one.kind not in ("secret", "edits"), one.path))

    @property
    def strict(self) -> "Rule":
        """The same rule with nothing included. What it leaves out is recorded here."""
        strict = copy(self)
        strict._include = ()
        return strict

    def takes_name(self, path: str) -> bool:
        """For a file that is not committed. A path that ends with a slash is a nested repository."""
        if path.endswith("/"):
            return not is_generated(path) and self.leave(path, "repository", "a repository of its own")
        if self.includes(path):
            return True
        if installed := _DEPENDENCIES.match(path):
            return self.leave(installed[0], "dependencies", "installed dependencies")
        if path.startswith(self._environments):
            return self.leave(next(filter(path.startswith, self._environments)), "dependencies", "an environment")
        if _CACHES.search(path):
            return False
        return not _has_secret_name(path) or self.leave(path, "secret", "named like a secret")

    def takes_content(self, path: str, content: bytes) -> bool:
        found = {} if self.includes(path) else secrets_in(path, content)
        return not found or self.leave(path, "secret", f"it seems to hold a secret: {min(found.values())}")

    def takes_edit(self, path: str, content: bytes, committed: Callable[[], bytes]) -> bool:
        """For a change to a committed file. Only a secret that the change adds counts."""
        if self.includes(path):
            return True
        if _has_secret_name(path):
            return self.leave(path, "edits", "only its uncommitted edits, as it is named like a secret")
        found = secrets_in(path, content)
        if added := found and [found[secret] for secret in found.keys() - secrets_in(path, committed())]:
            return self.leave(path, "edits", f"only its uncommitted edits, which add a secret: {min(added)}")
        return True

    def includes(self, path: str) -> bool:
        return any(matches(path, pattern) for pattern in self._include) and ".git" not in path.split("/")

    def leave(self, path: str, kind: Kind, reason: str) -> bool:
        """Record that `path` is left out. Returns False, for the `takes_` methods to return."""
        if path not in self._left_out:
            if len(self._left_out) == MAX_LEFT_OUT:
                cause = f"Over {MAX_LEFT_OUT:,} files look like secrets or dependencies, such as {readable(path)!r}."
                raise AnthillError(f"{cause} List them in .gitignore, or include them.", "TOO_LARGE", 413)
            self._left_out[path] = LeftOut(path=readable(path), kind=kind, reason=reason)
        return False


def _has_secret_name(path: str) -> bool:
    path = _COPY.sub("", path)
    return bool(_SECRET_NAME.search(path)) and not _TEMPLATE.search(path)
