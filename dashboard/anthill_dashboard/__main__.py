"""Entry point of the dashboard service: wires it together and serves it."""

import argparse
import socket

from anthill.base.settings import Settings
from anthill.clients.http import open_http
from anthill.serving.app import run_service, serve
from anthill_dashboard.api import create_api
from anthill_dashboard.relay import Relay


async def main(settings: Settings) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--socket", type=int, help="an inherited socket to serve, instead of opening the port")
    options, _ = parser.parse_known_args()  # ignores --lazy, since it has nothing to defer
    inherited = None if options.socket is None else [socket.socket(fileno=options.socket)]
    async with open_http() as http:
        app = create_api(Relay(http, settings.url("kernel"), settings.secret), settings)
        await serve(app, settings.anthill_listen, settings.port("dashboard"), inherited)


if __name__ == "__main__":
    run_service(main)
