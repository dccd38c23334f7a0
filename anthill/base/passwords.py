"""Finds and hides passwords and tokens in URLs and shell commands, by their position. It is not for code or prose."""

import re
import shlex
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, unquote

from anthill.base.redaction import SHORTEST, is_plain_word

PLACEHOLDER = "[hidden-password]"
"""Unlike `[hidden]`, which is also a CSS selector, no command holds it by chance."""

_QUOTED = r"""'[^']*+'|"(?:[^"\\]|\\.)*+\""""
_BARE = r"""\\.|[^\s'"\\;&|<>()`]"""
# After a bare word, a quote before a gap closes a string that the word is in: sh -c "x TOKEN=a" && echo "b"
_WORD = rf"""(?:{_QUOTED})(?:{_QUOTED}|{_BARE})*+|(?:{_BARE})(?:(?!['"][\s;&|)])(?:{_QUOTED})|{_BARE})*+"""
_NAME = (
    r"(?:(?i:pass(?:word|wd|phrase)|secret|token|(?:api|access|secret|private|license)[_-]?key(?:_base)?)"
    r"|(?<=[_-])(?i:pass|pwd|pw|auth)|(?<=_)(?:KEY|PAT)|\bPASS)"
)
_SWITCH = r"(?:no|ask|with|without|use|skip|enable|disable)"
_LOGIN = r"(?:docker|podman|registry|az|oc|machine \S+)\s+login"
_SAME_COMMAND = r"\b[^\n;&|]{0,300}?"

# Each pattern's first group is the password. They are compiled when first used, to keep the command's start quick.
_IN_URLS = (
    r"""(?i:https?)://(?![A-Za-z_-]{,11}@)([^\s/?#:'"]+)@""",  # a token in place of a user's name
    rf"""://([^\s/?#:'"]*+:(?!\d+[/?#]|//)(?:{_QUOTED}|(?!://)[^\s@'"])*+(?:@[^\s/@,;&|'"]*+(?=@))*+)@""",
    rf"""[?&][\w.-]{{0,60}}?(?:{_NAME}|\b(?i:key|auth|sig|signature|code|jwt|pass|pwd))=([^\s&#;|<>()`'"\\]++)""",
)
_TOKEN = r"\b((?:gh[pousr]_|github_pat_|glpat-|pypi-AgE|xox[abp]-)[\w-]{20,}+|(?:npm|hf)_[A-Za-z0-9]{30,}+)"
_IN_COMMANDS = (
    *_IN_URLS,
    rf"{_NAME}=(?!=)({_WORD})",
    rf"""{_NAME}\\?["']: *\\?["']([^"'\\]++)""",  # JSON
    rf"(?<!\S)--(?!{_SWITCH}-)[\w-]{{0,60}}?{_NAME}(?:[ \t]|\\\n)++(?!-)({_WORD})",
    rf" config(?:ure)?(?= ){_SAME_COMMAND}(?:{_NAME}|-token\.\S+|http-basic\.\S+ +\S+)['\"]? +(?!-)({_WORD})",
    rf"\b(?:curl|wget){_SAME_COMMAND} (?:-u *|--(?:proxy-)?user[ =])(?=[^\s:]*:)({_WORD})",
    rf"\b(?:{_LOGIN}|sshpass|twine){_SAME_COMMAND} (?:-p|password) +({_WORD})",
    rf"\b(?:mysql\w*|mariadb){_SAME_COMMAND} -p({_WORD})",
    rf"\bredis-cli{_SAME_COMMAND} -a +({_WORD})",
    rf"\becho +({_WORD}) *\|[^\n;&|]{{0,300}}?--(?:password-stdin|with-token)",
    r"""(?i:authorization: *(?:(?:bearer|basic|token) +)?+|-(?:token|api-?key|secret):(?![^\s'"@]{0,300}@) *)"""
    r"""([^\s'"\\]++)""",  # a header, and not a URL's user such as x-access-token
    _TOKEN,
)
_NO_PASSWORD = (
    r"""(?i)["']?(?:|[01]|true|false|yes|no|on|off|none|enabled|disabled|basic|bearer|oauth2?|\.\.?/[\w./-]+)["']?"""
    r"""|"?(?:[^\s:]*:"?)?\$(?:\w+|\{\w+\}|\(.*|)"?"""
)
_OTHER_SENSE = (
    r"(?i)(?<![a-z])(?:(?:sort|order|group|primary|foreign|partition|shard|range|cache|routing|project|public)_key"
    r"|(?:max|min|bos|eos|pad|unk|sep|mask|stop)[_-]token)[= ]\Z"
)
"""Names that end like a password's, but whose value is not one."""


class _Found(NamedTuple):
    start: int
    end: int
    context: str
    """The password with the surrounding words that identified it."""


def hide_passwords(command: str) -> str:
    """A password that is recognised in one place is also hidden wherever else it appears as a word."""
    hidden = _hide(command, _IN_COMMANDS)
    for echo in sorted(echoes(command), key=lambda echo: (-len(echo), echo)) if hidden != command else ():
        if echo in hidden and PLACEHOLDER not in echo and not is_plain_word(echo):
            hidden = re.sub(rf"(?<![\w./-]){re.escape(echo)}(?![\w./-])", PLACEHOLDER, hidden)
    return hidden


def hide_url_passwords(text: str) -> str:
    """For a message that may quote a URL."""
    return _hide(text, _IN_URLS) if "://" in text else text


def hide_in_prose(text: str) -> str:
    """Only what can be nothing else: a URL's password, and a token with a known prefix."""
    return _hide(hide_url_passwords(text), (_TOKEN,))


def hide_in_variables(variables: Mapping[str, str]) -> dict[str, str]:
    return {
        name: PLACEHOLDER if _is_password(name, value) else hide_passwords(value) for name, value in variables.items()
    }


def echoes(*commands: str, variables: Mapping[str, str] = {}) -> set[str]:
    """Each way in which the output of these commands could show one of their passwords."""
    assigned = (
        f"{name}={shlex.quote(value)}" if _is_password(name, value) else value for name, value in variables.items()
    )
    forms = set[str]()
    for command in (*commands, *assigned):
        for found in _find(command, _IN_COMMANDS):
            forms |= {form for form in _spellings(command[found.start : found.end]) if len(form) >= SHORTEST}
            if not any(form in found.context for form in forms):  # the password is too short to search for alone
                forms.add(found.context)
    return forms


def _is_password(name: str, value: str) -> bool:
    return bool(re.search(f"{_NAME}$", name)) and not re.fullmatch(_NO_PASSWORD, shlex.quote(value))


def _hide(text: str, patterns: tuple[str, ...]) -> str:
    pieces, done = list[str](), 0
    for found in sorted(_find(text, patterns)):
        if found.start >= done:
            pieces += [text[done : found.start], PLACEHOLDER]
        done = max(done, found.end)
    return "".join(pieces) + text[done:]


def _find(text: str, patterns: tuple[str, ...]) -> Iterator[_Found]:
    for pattern in patterns:
        for match in re.finditer(pattern, text):
            name = text[max(match.start(1) - 20, 0) : match.start(1)]
            if not (re.fullmatch(_NO_PASSWORD, match[1]) or re.search(_OTHER_SENSE, name)):
                yield _Found(*match.span(1), match[0])


def _spellings(written: str) -> Iterator[str]:
    """The forms that a shell, a URL parser or an HTTP client gives it. Of `user:password`, also the secret part."""
    value = written
    with suppress(ValueError):  # its quote was opened earlier in the command
        value = " ".join(shlex.split(written))
    user, colon, password = value.partition(":")
    for secret in (value, user if password in ("", "x-oauth-basic") else password):
        for text in (secret, unquote(secret)):
            yield from (text, quote(text, safe="", errors="replace"), repr(text)[1:-1])
    if colon:
        yield b64encode(unquote(value).encode(errors="replace")).decode()
    if written[0] not in "'\"":
        yield written
