"""Redacts settings and findings for diagnostics. Secrets are recognised by type, so a new one needs no change here."""

import re
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from pydantic import JsonValue, SecretStr

from anthill.base.redaction import HIDDEN, Redactor
from anthill.base.settings import Settings
from anthill.contracts.findings import Finding

_URL = re.compile(r"://(?:[^\s/?#]*@)?(?P<place>[\w.:\[\]-]*)(?P<rest>\S*)")


def shown_settings(settings: Settings) -> dict[str, JsonValue]:
    """Only those that were given: in Compose, the defaults of the rest are not what the other services use."""
    return {name.upper(): _shown(getattr(settings, name), settings) for name in sorted(settings.model_fields_set)}


def shown_finding(finding: Finding, settings: Settings) -> Finding:
    return finding.model_copy(update={"detail": _scrub(finding.detail, settings), "fix": _scrub(finding.fix, settings)})


def _scrub(text: str, settings: Settings) -> str:
    """Without any secret setting, and with each URL cut down to its origin."""
    text = Redactor(_secrets(settings))(text)
    # With an @ further on, what looks like the host may be the start of a password.
    return _URL.sub(lambda url: f"://{HIDDEN if '@' in url['rest'] else url['place']}", text)


def _shown(value: object, settings: Settings) -> JsonValue:
    if isinstance(value, SecretStr):
        return HIDDEN
    if isinstance(value, list | tuple):
        return [_shown(item, settings) for item in value]
    return value if value is None or isinstance(value, int | float) else _scrub(str(value), settings)


def _secrets(settings: Settings) -> set[str]:
    found = {value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)}
    for url in (*found, *(str(value) for _, value in settings)):
        with suppress(ValueError):
            password = urlsplit(url).password or ""
            found |= {password, unquote(password)}
    return found
