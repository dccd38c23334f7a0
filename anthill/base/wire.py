"""The pydantic base class, and the common types, of everything that is sent between services or stored."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, JsonValue, StringConstraints
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

ColonyId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]
ObjectId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40}$")]
T = TypeVar("T")


class Wire(BaseModel):
    model_config = ConfigDict(frozen=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        """A field's docstring describes it. `use_attribute_docstrings` would read them all at every start."""
        made = handler(schema)
        properties = handler.resolve_ref_schema(made).get("properties", {})
        for name, field in cls.model_fields.items():
            owner = next(base for base in cls.__mro__ if name in inspect.get_annotations(base))
            text = _field_docstrings(owner.__module__).get((owner.__name__, name))
            if text and (shown := field.alias or name) in properties:
                properties[shown].setdefault("description", text)
        return made


class Page(Wire, Generic[T]):
    items: list[T]
    total: int = Field(description="The number of items on all pages.")
    limit: int = Field(description="The most items that this page may hold.")
    offset: int = Field(description="The number of items before this page.")


def example(**fields: JsonValue) -> ConfigDict:
    """A request's `model_config`: it refuses unknown fields, and the OpenAPI page shows this body."""
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [fields]})


@cache
def _field_docstrings(module: str) -> dict[tuple[str, str], str]:
    """By class and field."""
    found = {}
    for owner in ast.parse(inspect.getsource(sys.modules[module])).body:
        for pair in pairwise(owner.body if isinstance(owner, ast.ClassDef) else ()):
            match owner, *pair:
                case ast.ClassDef(name), ast.AnnAssign(ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                    found[name, field] = inspect.cleandoc(text)
    return found
