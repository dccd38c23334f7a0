"""Generates the dashboard's TypeScript types from the kernel's schemas. With --check, it only reports drift.

scene.ts gets all of the scene's records. kernel.ts gets the API schemas that the page imports from it: to use another,
import it by its name in /openapi.json, and run this again.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

from pydantic import ConfigDict, SecretStr, create_model

from anthill.base.settings import Settings
from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.kernel.archives import Manifest
from anthill.contracts.turn.turns import TurnSpec
from anthill_kernel.app import create_api
from anthill_kernel.views.scene.editor import snapshot
from anthill_kernel.views.scene.records import Scene

Schemas = dict[str, Any]

DASHBOARD = Path(__file__).resolve().parents[1] / "dashboard"
COMMAND = "npm --prefix dashboard run types"
OUTSIDE_OPENAPI = (TurnSpec, CheckResult, Manifest)
"""The page reads these from stored bodies and from archives, which no route describes."""


def api_schemas() -> Schemas:
    """From the OpenAPI document. The routes are never called, so they can be given mocks."""
    settings = Settings.model_construct(life_api_secret=SecretStr("unused"))
    document = create_api(MagicMock(services=MagicMock(settings=settings))).openapi()
    schemas = schemas_of(*OUTSIDE_OPENAPI) | document["components"]["schemas"]
    schemas["Event"]["properties"]["payload"] = {"type": "object", "additionalProperties": True}
    responses = references([route["responses"] for path in document["paths"].values() for route in path.values()])
    schemas |= require_all(select(schemas, [*responses, *(model.__name__ for model in OUTSIDE_OPENAPI)]))
    return select(schemas, imported_by_page() & schemas.keys())  # tsc reports a name that is missing


def imported_by_page() -> set[str]:
    source = "".join(file.read_text("utf-8") for file in (DASHBOARD / "src").rglob("*.ts*"))
    imports = re.findall(r'import type \{([^}]*)\} from "[^"]*/generated/kernel"', source)
    return {name for names in imports for name in re.findall(r"(?<!as )\b\w+", names)}


def scene_schemas() -> Schemas:
    """Every scenario's records. A scene's other fields are private to the fold."""
    scenes: list[type[Scene]] = [Scene, *Scene.__subclasses__()]
    schemas = schemas_of(*scenes)
    for scene in scenes:
        fields = schemas[scene.__name__]["properties"]
        schemas[scene.__name__]["properties"] = {name: fields[name] for name in json.loads(snapshot(scene()))}
    return require_all(select(schemas, [scene.__name__ for scene in scenes]))


def schemas_of(*classes: type) -> Schemas:
    fields: dict[str, Any] = {one.__name__: one for one in classes}
    holder = create_model("Holder", __config__=ConfigDict(use_attribute_docstrings=True), **fields)
    return dict(holder.model_json_schema(mode="serialization")["$defs"])


def references(schema: Any) -> list[str]:
    return re.findall(r'"\$ref": "#/[^"]*/([^"]+)"', json.dumps(schema))


def select(schemas: Schemas, names: Iterable[str]) -> Schemas:
    """These schemas, and all that they refer to."""
    found: Schemas = {}
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in found:
            found[name] = schemas[name]
            pending += references(schemas[name])
    return found


def require_all(schemas: Schemas) -> Schemas:
    """A field with a default is optional in a request, but a response always has it."""
    return {name: schema | {"required": list(schema.get("properties", ()))} for name, schema in schemas.items()}


def to_draft_4(node: dict[str, Any]) -> dict[str, Any]:
    """Rewrites one JSON object for json-schema-to-typescript, which would also make an alias of every titled field."""
    if isinstance(node.get("title"), str):
        del node["title"]
    if "prefixItems" in node:
        node["items"] = node.pop("prefixItems")
    elif node.get("type") == "array":  # or a list with limits would become a union of tuples
        node.pop("minItems", None)
        node.pop("maxItems", None)
    if "$ref" in node:
        node["allOf"] = [{"$ref": "#/definitions/" + node.pop("$ref").rsplit("/", 1)[1]}]
    return node


def typescript(schemas: Schemas) -> str:
    index = {name: {"$ref": f"#/definitions/{name}"} for name in sorted(schemas)}
    definitions = json.loads(json.dumps(schemas), object_hook=to_draft_4)
    root = {"title": "Schemas", "properties": index, "definitions": definitions}
    command = [
        str(DASHBOARD / "node_modules/.bin/json2ts"),
        "--no-additionalProperties",
        "--style.bracketSpacing",
        f"--bannerComment=// Generated from the kernel's schemas by `{COMMAND}`. Do not edit.",
    ]
    return subprocess.run(command, input=json.dumps(root), stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def main() -> None:
    for name, schemas in {"kernel": api_schemas(), "scene": scene_schemas()}.items():
        file, text = DASHBOARD / f"src/api/generated/{name}.ts", typescript(schemas)
        if "--check" not in sys.argv:
            file.write_text(text, "utf-8")
        elif file.read_text("utf-8") != text:
            sys.exit(f"{file.relative_to(DASHBOARD.parent)} does not match the kernel's schemas. Run: {COMMAND}")


if __name__ == "__main__":
    main()
