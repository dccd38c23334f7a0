"""The route by which a service tells the kernel its settings. In Compose, each is given only those that it uses."""

from fastapi import FastAPI

from anthill.base.settings import Settings
from anthill.base.settings_summary import SettingsSummary, summarise
from anthill.serving.access import needs_secret


def serve_settings(app: FastAPI, settings: Settings) -> None:
    summary = summarise(settings)  # computed at start-up, so that it describes each file as the service read it

    @app.get("/_settings", dependencies=[needs_secret(settings.secret)], include_in_schema=False)
    async def own_settings() -> SettingsSummary:
        return summary
