from pydantic import Field

from anthill.base.wire import Page, Wire


class Ant(Wire):
    name: str = Field(alias="Name")
    """What it is called.

    Never empty."""
    age: int
    legs: int = Field(description="Six.")
    """Not this."""


class Ants(Page[Ant]):
    queen: Ant | None
    """Null if there is none."""


class Colony(Ants):
    name: str


def described(schema):
    return {name: field.get("description") for name, field in schema["properties"].items()}


def test_a_fields_docstring_describes_it_in_the_schema_of_its_class_and_of_subclasses():
    schema = Colony.model_json_schema()
    assert described(schema["$defs"]["Ant"]) == {
        "Name": "What it is called.\n\nNever empty.",
        "age": None,
        "legs": "Six.",
    }
    assert (described(schema)["queen"], described(schema)["name"]) == ("Null if there is none.", None)
