"""Declares the bodies that are not JSON, which FastAPI cannot tell from a route's signature."""

from typing import Any

from fastapi import Response


def gives(media_type: str, description: str) -> dict[str, Any]:
    """Arguments for a route that answers with a file or a stream."""
    return {"response_class": Response, "responses": {200: {"description": description, "content": {media_type: {}}}}}


def takes(media_type: str, description: str) -> dict[str, Any]:
    """Arguments for a route that reads a file from `request.stream()`, up to a limit of its own."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"openapi_extra": {"requestBody": {"description": description, "required": True, "content": content}}}


def takes_form(**parts: str) -> dict[str, Any]:
    """Arguments for a route that reads a multipart form by itself. Each part has a description; the first is needed."""
    fields = {name: {"type": "string", "format": "binary", "description": about} for name, about in parts.items()}
    form = {"schema": {"type": "object", "properties": fields, "required": list(parts)[:1]}}
    return {"openapi_extra": {"requestBody": {"required": True, "content": {"multipart/form-data": form}}}}


def saved_as(name: str) -> dict[str, str]:
    """Headers for an answer that a browser should save."""
    return {"Content-Disposition": f'attachment; filename="{name}"', "X-Content-Type-Options": "nosniff"}
