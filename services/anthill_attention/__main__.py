"""Entry point of the attention service: wires it together and serves its API."""

import argparse
import socket

from anthill.base.settings import Settings
from anthill.serving.app import run_service, serve
from anthill_attention.api import create_api
from anthill_attention.embedder import Embedder
from anthill_attention.vectors import Vectors


async def main(settings: Settings) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--socket", type=int, help="an inherited socket to serve, instead of opening the port")
    parser.add_argument("--lazy", action="store_true", help="load the embedding model only when it is first needed")
    options = parser.parse_args()
    embedder = Embedder(settings.embedding_model)
    vectors = Vectors(settings.qdrant_url, settings.anthill_home / "vectors")
    app = create_api(embedder, vectors, settings)
    if not options.lazy:
        embedder.start()
    inherited = None if options.socket is None else [socket.socket(fileno=options.socket)]
    await serve(app, settings.anthill_listen, settings.port("attention"), inherited)


if __name__ == "__main__":
    run_service(main, gc_threshold=100_000)  # a large graph is tens of thousands of objects, none of them garbage
