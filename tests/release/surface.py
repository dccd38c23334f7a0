"""What users can rely on, as {subject: {place: words}}, and which changes to it would break them.

A place under `takes` is something that users send or write, and one under `gives` is something that they read. Its
words are its types, its `=values`, its limits, and `required`.
"""

import asyncio
import re
from itertools import count
from pathlib import Path

import typer
from pydantic import TypeAdapter

from anthill.base.settings import PORT_OFFSETS, Settings
from anthill.contracts.kernel.archives import Manifest
from anthill.contracts.kernel.castes import CastesFile
from anthill.contracts.kernel.signatures import Fingerprint
from anthill.contracts.scenarios.worlds import World
from anthill.events import Event
from anthill_cli.experiments.bench import summary as bench
from anthill_cli.experiments.bench.suites.folders import _Description
from anthill_cli.experiments.lab import summary as lab
from anthill_cli.main import app
from anthill_cli.mcp.server import create_server
from anthill_guardians.mcp.file import _File
from anthill_kernel.web.sockets import _Command
from anthill_proxy.routing.models_file import ModelsFile
from tests.harness.compose import EXAMPLES

SNAPSHOT = Path(__file__).with_name("surface.json")
_INTERNAL = re.compile(
    r"/_|^guardians \w+ /(workspaces|webhooks|mcp)|^attention \w+ /indexes|^proxy (?!GET /(v1|health|diagnostics|metrics|model$|calls|spend)|POST /v1)"
)
_ONLY_ONCE_USED = ("_created", "_last_check_seconds")
_FILES = {"castes": CastesFile, "city": World, "mcp": _File, "models": ModelsFile, "task": _Description}
_REPORTS = {"bench": bench.Summary, "detect": Fingerprint, "lab": lab.Summary}
_FLOORS, _CEILINGS = (
    ("minimum", "exclusiveMinimum", "minLength", "minItems"),
    ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"),
)
_TYPES = {"any", "array", "boolean", "event", "integer", "null", "number", "object", "string"}


def surface_of(stack):
    subjects = {
        **{subject: places for service in PORT_OFFSETS for subject, places in _of_service(stack, service)},
        **dict(_commands("anthill", typer.main.get_command(app))),
        **dict(_editors_tools()),
        **{f"file {name}.yaml": described("takes", kind) for name, kind in _FILES.items()},
        **{f"report {name} --json": described("gives", kind) for name, kind in _REPORTS.items()},
        "archive anthill.json": described("gives", Manifest),
        "events": described("gives", Event) | described("takes", Event),  # since stored logs must still be read
        "socket /api/v1/ws/events": described("takes", _Command),
        "settings": {f"takes.{name.lower()}": "string" for name in EXAMPLES} | described("takes", Settings),
    }
    return {subject: dict(sorted(places.items())) for subject, places in sorted(subjects.items())}


def described(side, kind):
    schema = TypeAdapter(kind).json_schema(mode="validation" if side == "takes" else "serialization")
    return _places([(side, schema, False)], schema.get("$defs", {}))


def breaks(old, new):
    for subject, places in old.items():
        if subject not in new:
            yield f"{subject} is gone"
            continue
        for place in sorted({*places, *new[subject]}):
            before, after = (set(one.get(place, "").split()) for one in (places, new[subject]))
            if place not in places:
                parent = place.rpartition(".")[0]
                if "required" in after and (parent in places or "." not in parent):
                    yield f"{subject}: {place} is new, and required"
            elif place not in new[subject]:
                yield f"{subject}: {place} is gone"
            elif not _still_fits(before, after, is_taken=place.startswith("takes")):
                yield f"{subject}: {place} was `{places[place]}`, and is `{new[subject][place]}`"


def _still_fits(before, after, *, is_taken):
    values_before, values_after = ({word for word in words if word[0] == "="} for words in (before, after))
    if values_after and not values_before <= values_after:
        return False
    narrow, wide = (before, after) if is_taken else (after, before)
    if "any" not in wide and narrow & _TYPES - wide - ({"integer"} if "number" in wide else set()):
        return False
    if not is_taken:
        return True
    limits_before, limits_after = (
        dict(word.split(":") for word in words if re.match(r"\w+:", word)) for words in (before, after)
    )
    is_tighter = any(
        name not in limits_before or (float(limit) - float(limits_before[name])) * (1 if name in _FLOORS else -1) > 0
        for name, limit in limits_after.items()
    )
    return not (is_tighter or "required" in after - before or (values_after and not values_before))


def _of_service(stack, service):
    with stack.client(service) as client:
        document = client.get("/openapi.json").raise_for_status().json()
        metrics = re.findall(
            r"^# TYPE (anthill_\w+) (\w+)", client.get("/metrics", headers={"Accept": "text/plain"}).text, re.M
        )
    yield f"metrics {service}", {f"gives.{name}": kind for name, kind in metrics if not name.endswith(_ONLY_ONCE_USED)}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            if not _INTERNAL.search(route := f"{service} {method.upper()} {path}"):
                yield f"route {route}", _places(_parts(operation), document.get("components", {}).get("schemas", {}))


def _parts(operation):
    for one in operation.get("parameters", []):
        yield f"takes {one['in']}.{one['name']}", one["schema"], one.get("required", False)
    body = operation.get("requestBody", {})
    for media_type, content in body.get("content", {}).items():
        yield f"takes {media_type}", content.get("schema", {}), body.get("required", False)
    for status, response in operation["responses"].items():
        if status < "400":
            for media_type, content in response.get("content", {"nothing": {}}).items():
                yield f"gives {status} {media_type}".removesuffix(" application/json"), content.get("schema", {}), False


def _places(roots, named):
    """The names of schemas are left out, so a class can be renamed."""
    found = {}

    def walk(place, schema, required=False, within=()):
        words, is_taken = found.setdefault(place, set()), place.startswith("takes")
        schema = schema if isinstance(schema, dict) else {}
        words |= {"required"} if required and is_taken else set()
        if name := schema.get("$ref", "").rpartition("/")[2]:
            if name == "Event":
                words.add("event")
            elif name not in within:
                walk(place, named[name], within=(*within, name))
        elif tagged := schema.get("discriminator", {}).get("mapping"):
            for tag, choice in tagged.items():
                walk(f"{place}<{tag}>", {"$ref": choice} if isinstance(choice, str) else choice, within=within)
        elif choices := schema.get("anyOf") or schema.get("oneOf"):
            for choice in choices:
                walk(place, choice, within=within)
        else:
            words.add(schema.get("type", "any"))
            words |= {
                f"={value}".replace(" ", "_")
                for value in schema.get("enum", [schema["const"]] if "const" in schema else [])
            }
            words |= {
                f"{limit}:{schema[limit]:.15g}" for limit in (*_FLOORS, *_CEILINGS) if is_taken and limit in schema
            }
            for key, inner in schema.get("properties", {}).items():
                walk(f"{place}.{key}", inner, key in schema.get("required", []), within)
            inside = [*schema.get("prefixItems", []), *schema.get("patternProperties", {}).values()]
            for inner in [*inside, *filter(None, (schema.get("items"), schema.get("additionalProperties")))]:
                walk(f"{place}[]", inner, within=within)

    for root in roots:
        walk(*root)
    return {place: " ".join(sorted(words)) for place, words in found.items()}


def _commands(name, command):
    roots, positions = [], count(1)
    for one in command.params:
        schema = TypeAdapter(one.type_descriptor.annotation).json_schema()
        schema |= {f"{end}imum": limit for end in ("min", "max") if (limit := getattr(one, end, None)) is not None}
        names = [*one.opts, *one.secondary_opts] if one.param_type_name == "option" else [f"argument {next(positions)}"]
        roots += [(f"takes.{spelling}", schema, one.required) for spelling in names]
    yield f"command {name}", _places(roots, {})
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def _editors_tools():
    for tool in asyncio.run(create_server(Settings).list_tools()):
        takes, gives = tool.input_schema, tool.output_schema
        yield (
            f"mcp {tool.name}",
            _places([("takes", takes), ("gives", gives)], takes.get("$defs", {}) | gives.get("$defs", {})),
        )
