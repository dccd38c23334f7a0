"""Entry point of the guardians service: wires it together and serves its API and /svc/."""

from anthill.base.settings import Settings
from anthill.serving.app import run_service, serve_to_cells
from anthill_guardians.api import create_api
from anthill_guardians.diagnostics import export_gauges
from anthill_guardians.guardians import Guardians
from anthill_guardians.routes.svc import AppGateway
from anthill_guardians.runner.connect import open_site_sandboxes
from anthill_guardians.services.server import also_serving


async def main(settings: Settings) -> None:
    guardians = Guardians(*await open_site_sandboxes(settings), settings)
    guardians.context.sweep()
    await guardians.queen.sweep()
    export_gauges(guardians.wiseoldant, settings.anthill_home)
    app_gateway = AppGateway(guardians.wiseoldant, settings.secret)
    async with also_serving(app_gateway, settings.anthill_listen, settings.apps_port):
        guardians.wiseoldant.restore()
        # A stop may end their checks and git commands too, and that must not be kept or reported as a result.
        await serve_to_cells(create_api(guardians, settings), settings, "guardians", abrupt=True)


if __name__ == "__main__":
    run_service(main)
