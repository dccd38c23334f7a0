"""Reads a city's world from its file."""

from pathlib import Path

from anthill.base.config_files import read_config, read_shipped
from anthill.contracts.scenarios.worlds import World


def load_world(path: Path | None, setting: str = "ANTHILL_CITY") -> World:
    """The user's file, or else the shipped one."""
    return read_config(path, World, setting) if path else read_shipped("city.yaml", World)
