"""Reads a file from a request, up to a limit."""

from collections.abc import AsyncIterable, AsyncIterator

from fastapi import Request

from anthill.base.errors import AnthillError
from anthill.base.files import require_within


def body_of(request: Request, limit: int) -> AsyncIterator[bytes]:
    """Refuses a declared Content-Length that is over the limit. The caller must still count, since it may be absent."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise AnthillError("Send the file itself as the body, as `curl --data-binary @FILE` does, and not a form.")
    require_within("The file", int(request.headers.get("content-length", 0)), limit)
    return request.stream()


async def read_upload(request: Request, limit: int) -> bytes:
    return await read_whole("The file", body_of(request, limit), limit)


async def read_whole(name: str, chunks: AsyncIterable[bytes], limit: int) -> bytes:
    content = bytearray()
    async for chunk in chunks:
        content += chunk
        require_within(name, len(content), limit)
    return bytes(content)
