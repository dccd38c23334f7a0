"""The runner's command line. The health check runs often, so the server is imported only to serve."""

import argparse
import socket
import sys
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill_guardians.sandbox.sockets import address_of


def _check(path: Path) -> None:
    with socket.socket(socket.AF_UNIX) as runner, address_of(path) as address:
        runner.settimeout(10)
        runner.connect(address)
        runner.sendall(b'{"kind": "hello"}\n')
        if not runner.makefile("rb").readline():
            raise ConnectionError("it hung up")


def main() -> None:
    parser = argparse.ArgumentParser("python -m anthill_guardians.runner", description="Runs jobs for the guardians.")
    parser.add_argument("socket", type=Path, help="the Unix socket to listen at")
    parser.add_argument("--installer", action="store_true", help="run set-up commands, with the network, and no others")
    parser.add_argument("--check", action="store_true", help="exit with 0 if the one at that socket answers")
    given = parser.parse_args()
    try:
        if given.check:
            _check(given.socket)
        else:
            import asyncio

            from anthill_guardians.runner.server import serve

            asyncio.run(serve(given.socket.absolute(), installer=given.installer))
    except AnthillError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"{'Nothing answers' if given.check else 'Cannot listen'} at {given.socket}: {error.strerror or error}."
        )


if __name__ == "__main__":
    main()
