"""Which files a command takes its settings from."""

from pathlib import Path

from anthill.settings import Settings, load_settings


def command_settings() -> Settings:
    return load_settings(Path(".env"))
