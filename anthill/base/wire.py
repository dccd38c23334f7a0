"""The pydantic base class, and the common types, of everything that is sent between services or stored."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints

ColonyId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
ObjectId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40}$")]
T = TypeVar("T")


class Wire(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Page(Wire, Generic[T]):
    # For each `Page[X]`, pydantic would search every frame of the stack for a source with docstrings.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[T]
    total: int = Field(description="The number of items on all pages.")
    limit: int = Field(description="The most items that this page may hold.")
    offset: int = Field(description="The number of items before this page.")


def example(**fields: JsonValue) -> ConfigDict:
    """A request's `model_config`: it refuses unknown fields, and the OpenAPI page shows this body."""
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [fields]})
