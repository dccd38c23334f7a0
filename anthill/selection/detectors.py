"""Finds secrets in a file's content, with the patterns of detect-secrets. Nothing is verified, so nothing is sent."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

MAX_SCANNED_BYTES = 16 * 2**20

# The library's other detectors take hashes, names and examples in ordinary code for secrets.
_PLUGINS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
_NOT_IN_THE_LIBRARY = {
    # The library goes by the first line alone, which any code that reads keys has too.
    "Private Key": r"PRIVATE KEY(?: BLOCK)? ?-{4,5}(?:\\[rn]|[\s\"'+,]|[\w-]+: [^\n\\]*)*[A-Za-z0-9+/]{40,}",
    "PuTTY Key": r"Private-Lines: \d+\s+\S{40,}",
    "Anthropic Key": r"sk-ant-[a-z]+\d\d-[\w-]{80,}",
    "GitHub Token": r"github_pat_\w{82}",
    "Google Key": r"AIza[\w-]{35}|GOCSPX-[\w-]{28}",
    "Hugging Face Token": r"hf_[A-Za-z]{34}\b",
}
_SAMPLES = re.compile(
    r"(^|/)(tests?|__tests__|specs?|testdata|fixtures|examples?|docs?)/"
    r"|(^|[/._-])(tests?|spec|examples?|sample|template|lock)([._-][^/]*)?$|\.(md|rst)$|(^|/)METADATA$"
)
_PLACEHOLDER = re.compile(rb"example|x{6}|0{8}|1234567|abcdefg|your|dummy|fake|insecure|change.?me", re.IGNORECASE)
_WORTH_A_LOOK = re.compile(rb"[A-Za-z]\d|\d[A-Za-z]|[A-Za-z0-9]{20}|[A-Z][\w-]{19}")
_DOTTED_NAME = re.compile(rb"[A-Za-z_]\w{0,19}(\.[A-Za-z_]\w*)+")


class _Detector(NamedTuple):
    name: str
    pattern: Any
    is_guess: bool = False
    """It matches the words around a value, which is its first group. Tests and documents often invent such values."""


def secrets_in(path: str, content: bytes) -> dict[bytes, str]:
    """Each secret, with the name of its kind."""
    text = content[:MAX_SCANNED_BYTES].replace(b"\0", b"")  # so that UTF-16 is read too
    if not _WORTH_A_LOOK.search(text):  # spares a small project the 0.2 s that loading the library takes
        return {}
    detectors, matching = _detectors()
    return {
        match[0]: detector.name
        for detector in (detectors[number] for number in matching(text) or ())
        if not (detector.is_guess and _SAMPLES.search(path))
        for match in detector.pattern.finditer(text)
        if not _PLACEHOLDER.search(match[0][:80])  # a long key spells such a word by chance
        and (not detector.is_guess or _looks_random(match[1]))
    }


def _looks_random(value: bytes) -> bool:
    """A name or a word, even with a number in it, seldom changes between letters and digits three times."""
    return len(re.findall(rb"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value)) >= 3 and not _DOTTED_NAME.fullmatch(value)


@cache
def _detectors() -> tuple[list[_Detector], Callable[[bytes], list[int] | None]]:
    """RE2 tries all patterns in one pass, and in linear time whatever is uploaded."""
    import re2
    from detect_secrets.plugins.keyword import DENYLIST

    options = re2.Options()
    options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, 2**26
    every, detectors = re2.Set.SearchSet(options), []

    def add(name: str, pattern: str, is_guess: bool = False) -> None:
        every.Add(pattern.encode())
        detectors.append(_Detector(name, re2.compile(pattern.encode(), options), is_guess))

    for module, name in _PLUGINS.items():
        plugin = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        for known in plugin.denylist:
            pattern = known.pattern.replace(r"(?!\w)", r"\b").replace("{50,1024}", "{50,}")  # as RE2 can say it
            add(plugin.secret_type, "(?i)" * bool(known.flags & re.IGNORECASE) + rf"(?:^|[^A-Za-z0-9]){pattern}")
    for name, pattern in _NOT_IN_THE_LIBRARY.items():
        add(name, pattern)
    words = "|".join([*DENYLIST, "token", "access_?key"]).replace("_?", "[_-]?")
    add(
        "Password or Key",
        rf"""(?i)(?:{words})(?:[_-]\w{{1,30}})?["']?[ \t]*[:=][ \t]*["']?([\w!#$%&*+./=?@^~-]{{12,}})(?:["'\s,;]|$)""",
        True,
    )
    add("Password in a URL", r"://[^\s/:@]*:([^\s/@{}<>$]{8,})@", True)
    add("Bearer Token", r"Bearer ([\w.+/=-]{20,})", True)
    every.Compile()
    return detectors, every.Match
