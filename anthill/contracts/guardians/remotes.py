"""The request to clone a colony's source from a git server, and its validation."""

import re

import httpx2 as httpx
from pydantic import ConfigDict, Field, field_validator
from pydantic_core import PydanticCustomError

from anthill.base.destinations import port_of
from anthill.base.wire import Wire, example

_NOT_IN_A_REF = re.compile(r"^[-+/.]|[\x00-\x20\x7f~^:?*[\\]|\.\.|@\{|//|/\.|[/.]$")


class CloneRequest(Wire):
    model_config = example(url="https://example.com/team/calc.git", ref="main") | ConfigDict(
        hide_input_in_errors=True, str_strip_whitespace=True
    )

    url: str = Field(max_length=2000, repr=False)
    """http or https. A user name and password in it go to that server only, and are not kept."""
    ref: str | None = Field(None, max_length=255)
    """A branch, a tag or a full commit id. By default, the server's default branch."""

    @field_validator("url")
    @classmethod
    def _usable_url(cls, text: str) -> str:
        """No error message may quote the URL, since it can hold a password."""
        if not text.lower().startswith(("http://", "https://")):
            raise PydanticCustomError("url", "it must start with https:// or http://; SSH and paths are not supported")
        # A password with one of these in it would be taken for the host or the path, which errors do name.
        if re.search(r"[?#]|://[^/]*/.*@", text, re.DOTALL):
            raise PydanticCustomError("url", "it may have no ?, # or @ after its host; percent-encode a password")
        try:
            url = httpx.URL(text)
            usable = bool(url.host) and 0 < port_of(url) < 65_536
        except (httpx.InvalidURL, ValueError):
            usable = False
        if not usable:
            raise PydanticCustomError("url", "it has no usable host and port")
        return text

    @field_validator("ref")
    @classmethod
    def _one_name(cls, ref: str | None) -> str | None:
        if ref and _NOT_IN_A_REF.search(ref):
            raise PydanticCustomError("ref", "it is not the name of a branch or tag, nor a commit id")
        return ref or None
