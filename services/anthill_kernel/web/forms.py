"""Reads a multipart form part by part as it arrives, so that a large file is neither held nor spooled."""

import codecs
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import unquote

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill_kernel.web.body_limit import MAX_JSON_MIB
from anthill_kernel.web.uploads import read_whole

W = TypeVar("W", bound=Wire)

_Options = dict[bytes, bytes]


@dataclass(frozen=True)
class Part:
    name: str
    filename: str
    content: AsyncIterator[bytes]
    """To be read before the next part is asked for. If the form is cut short, it raises."""


async def parts_of(content_type: str | None, body: AsyncIterator[bytes]) -> AsyncIterator[Part]:
    kind, options = parse_options_header(content_type)
    if kind != b"multipart/form-data" or not options.get(b"boundary"):
        raise AnthillError("body: it must be a multipart form, as `curl -F` sends.")
    pieces = _pieces(options[b"boundary"], body)

    async def content() -> AsyncIterator[bytes]:
        while isinstance(piece := await anext(pieces), bytes):
            yield piece

    async for piece in pieces:
        if isinstance(piece, dict):
            yield Part(_text(piece.get(b"name", b"")), _text(piece.get(b"filename", b"")), content())


async def _pieces(boundary: bytes, body: AsyncIterator[bytes]) -> AsyncIterator[_Options | bytes | None]:
    """For each part: the options of its Content-Disposition, its content in pieces, and None."""
    found: list[_Options | bytes | None] = []
    headers: dict[bytes, bytes] = {}
    field, value, ended = bytearray(), bytearray(), False

    def end_header() -> None:
        headers[bytes(field).lower()] = bytes(value)
        del field[:], value[:]

    def end() -> None:
        nonlocal ended
        ended = True

    try:
        parser = MultipartParser(
            boundary,
            {
                "on_part_begin": headers.clear,
                "on_header_field": lambda data, start, stop: field.extend(data[start:stop]),
                "on_header_value": lambda data, start, stop: value.extend(data[start:stop]),
                "on_header_end": end_header,
                "on_headers_finished": lambda: found.append(
                    parse_options_header(headers.get(b"content-disposition"))[1]
                ),
                "on_part_data": lambda data, start, stop: found.append(bytes(data[start:stop])),
                "on_part_end": lambda: found.append(None),
                "on_end": end,
            },
        )
        async for chunk in body:
            parser.write(chunk)
            for piece in found:
                yield piece
            found.clear()
    except FormParserError as error:
        raise AnthillError(f"body: the form cannot be read: {error}") from None
    if not ended:
        raise AnthillError("body: the form is cut short.")


def _text(option: bytes) -> str:
    """Browsers and curl escape these three in a name, and nothing else."""
    return re.sub("%22|%0A|%0D", lambda escape: unquote(escape[0]), option.decode(errors="replace"))


async def parse_part(part: Part, kind: type[W]) -> W:
    text = await read_whole(part.name, part.content, MAX_JSON_MIB * 2**20)
    try:
        return kind.model_validate_json(text.removeprefix(codecs.BOM_UTF8))
    except ValidationError as error:
        raise RequestValidationError(
            [cause | {"loc": ("body", *(cause["loc"] or [part.name]))} for cause in error.errors()]
        ) from None
