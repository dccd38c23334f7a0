"""The variables that point installers at the user's registries. None of them comes from an ant's text."""

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress

from anthill.source.dependencies import is_a_sample

_VALUE = r"""[= ]+["']?([^\s"';&|)]+)"""
_URL = r"""(?= +["']?(?:https?|file):)"""
_PIP = {
    "PIP_INDEX_URL": rf"--index-url|--default-index|-i{_URL}|(?:PIP|UV)_INDEX_URL|UV_DEFAULT_INDEX",
    "PIP_EXTRA_INDEX_URL": "--extra-index-url|--index|(?:PIP|UV)_EXTRA_INDEX_URL|UV_INDEX",
    "PIP_FIND_LINKS": rf"--find-links|-f{_URL}|(?:PIP|UV)_FIND_LINKS",
    "PIP_TRUSTED_HOST": "--trusted-host|PIP_TRUSTED_HOST",
}
_NO_INDEX = re.compile(r"--no-index\b|\b(PIP_NO_INDEX|UV_NO_INDEX|UV_OFFLINE)=(1|true)")
# The rest of an .npmrc could name programs to run.
_NPMRC = re.compile(r"\s*((@[\w.-]+:)?registry|//\S+:(_\w+|username)|legacy-peer-deps|lockfile-version)\s*=.*")


def pip_variables(variables: Mapping[str, str], setup: str, files: Mapping[str, str]) -> dict[str, str]:
    """As for pip itself, the project's files override the shell, and the set-up command overrides both."""
    own = (path for path in files if path.endswith((".txt", ".in")) and not is_a_sample(path))
    lists = [re.sub(r"(?m)(^|\s)#.*", "", files[path]) for path in own]
    said = "\n".join([*map("=".join, variables.items()), *_declared_indexes(files), *lists, setup])
    found = {"PIP_NO_INDEX": "1"} if _NO_INDEX.search(said) else {}
    for name, options in _PIP.items():
        values = re.findall(rf"(?<![\w-])(?:{options}){_VALUE}", said)
        values = [*variables.get(name, "").split(), *(re.sub(r"^[\w-]+=", "", value) for value in values)]
        if values:
            found[name] = values[-1] if name == "PIP_INDEX_URL" else " ".join(dict.fromkeys(values))
    return found


def _declared_indexes(files: Mapping[str, str]) -> Iterator[str]:
    """uv and Poetry ask these ahead of the public one, which pip cannot do. So it asks these alone."""
    with suppress(ValueError, AttributeError, TypeError, KeyError):
        tools = tomllib.loads(files.get("pyproject.toml", "")).get("tool", {})
        uv = tools.get("uv", {}) | tomllib.loads(files.get("uv.toml", ""))
        listed = [*uv.get("index", []), *tools.get("poetry", {}).get("source", [])]
        listed += tomllib.loads(files.get("Pipfile", "")).get("source", [])
        general = [one for one in listed if not one.get("explicit") and one.get("priority") in (None, "primary")]
        urls = [one["url"] for one in (*general, {"url": uv.get("index-url")}) if one.get("url")]
        yield from (f"--{'extra-' * bool(number)}index-url {url}" for number, url in enumerate(urls))


def npmrc(folder: str, files: Mapping[str, str]) -> str:
    texts = (files.get(posixpath.join(above, ".npmrc"), "") for above in dict.fromkeys(("", folder)))
    return "".join(f"{line}\n" for text in texts for line in text.splitlines() if _NPMRC.fullmatch(line))


def npm_variables(setup: str) -> dict[str, str]:
    named = re.findall(rf"(?i)(?:--registry|npm_config_registry|config set registry){_VALUE}", setup)
    return {"npm_config_registry": named[-1]} if named else {}


def go_variables(setup: str) -> dict[str, str]:
    return dict(re.findall(rf"\b(GO(?:PRIVATE|(?:NO)?(?:PROXY|SUMDB))){_VALUE}", setup))
