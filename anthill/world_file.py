"""Reads a city's world from its file."""

from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import yaml

from anthill.config_files import read_config
from anthill.worlds import World


class _AsWritten(yaml.SafeLoader):
    """YAML would read `8:30` as 510 and `no` as false, and keep only the last of two equal keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem="this key comes twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag in ("int", "float", "bool", "timestamp"):
    _AsWritten.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _loader, node: node.value)


def load_world(path: Path | None, setting: str = "ANTHILL_CITY") -> World:
    """The user's file, or else the shipped one."""
    with as_file(files("anthill_config") / "city.yaml") as shipped:
        return read_config(path or shipped, World, setting, parse=lambda text: yaml.load(text, _AsWritten))
