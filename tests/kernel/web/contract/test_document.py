"""The OpenAPI document, and the map of it in docs/api.md."""

import re

import jsonschema_rs

from anthill.serving.problems import MEDIA_TYPE
from tests.harness.compose import ROOT

WHOLE_LISTS = {
    "GET /colonies/{colony_id}/memory/search",  # the best few
}


def resolved(document, schema):
    """The model behind a body's schema, which may also allow null."""
    schema = schema.get("anyOf", [schema])[0]
    return document["components"]["schemas"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def test_every_operation_has_a_name_a_tag_a_lock_and_problem_documents(document, operations):
    names = [operation["operationId"] for methods in document["paths"].values() for operation in methods.values()]
    assert len(set(names)) == len(names) and {"get_colonies", "get_colony", "post_colony_start"} < set(names)
    for label, operation in operations.items():
        assert operation["tags"] and operation["security"], label
        errors = {status: list(given["content"]) for status, given in operation["responses"].items() if status > "4"}
        assert "403" in errors and all(kinds == [MEDIA_TYPE] for kinds in errors.values()), label


def test_a_tag_names_the_feature_and_not_its_layer(operations):
    tags = {label: operation["tags"] for label, operation in operations.items()}
    assert tags["POST /colonies"] == tags["GET /colonies/{colony_id}/events"] == ["colonies"]
    assert {"keys", "costs", "webhooks", "city", "memory"} < {tag for (tag,) in tags.values()}
    assert not {"operations", "views", "web", "scenarios", "mechanisms"} & {tag for (tag,) in tags.values()}


def test_every_json_body_has_an_example_and_every_example_is_valid(document, operations):
    for label, operation in operations.items():
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            assert resolved(document, body["schema"]).get("examples"), label
    for schema in document["components"]["schemas"].values():
        for example in schema.get("examples", []):
            jsonschema_rs.validate(schema | {"components": document["components"]}, example)


def test_every_list_is_paged_in_one_shape(document, operations):
    for label, operation in operations.items():
        answer = operation["responses"].get("200", {}).get("content", {}).get("application/json", {})
        schema = resolved(document, answer.get("schema", {}))
        assert schema.get("type") != "array", label
        if "items" in schema.get("properties", {}) and label not in WHOLE_LISTS:
            assert {"total", "limit", "offset"} <= set(schema["required"]), label
            assert {"limit", "offset"} <= {parameter["name"] for parameter in operation["parameters"]}, label


def test_the_manual_lists_every_route_and_no_other(operations):
    table = (ROOT / "docs/api.md").read_text().partition("## Routes")[2].partition("\n## ")[0]
    listed = {
        f"{method} {path.replace('{c}', '/colonies/{colony_id}')}"
        for methods, path in re.findall(r"`([A-Z ]+) (\S+)`", table)
        for method in methods.split()
    }
    assert listed == set(operations)


def test_the_page_that_takes_a_key_loads_nothing_from_elsewhere(stack):
    kernel = stack.client("kernel", secret=None)
    parts = re.findall(r'(?:src|href)="([^"]+)"', kernel.get("/docs").text)
    assert len(parts) == 3 and all(re.match(r"/\w", part) and kernel.get(part).is_success for part in parts)
