"""The runner's command line."""

import argparse
import asyncio
import gc
import sys
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill_guardians.runner.server import serve


def main() -> None:
    parser = argparse.ArgumentParser("python -m anthill_guardians.runner", description="Runs jobs for the guardians.")
    parser.add_argument("pool", type=Path, help="the path, less a number, of the Unix socket to listen at")
    parser.add_argument("--installer", action="store_true", help="run set-up commands, with the network, and no others")
    parser.add_argument(
        "--tmp", type=Path, required=True, help="the jobs' temporary folder, which is EMPTIED after each"
    )
    given = parser.parse_args()
    gc.set_threshold(2_000)  # importing `anthill` raised it, and jobs share our memory limit
    try:
        asyncio.run(serve(given.pool.absolute(), given.tmp.resolve(), installer=given.installer))
    except AnthillError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Cannot listen at {given.pool}: {error.strerror or error}.")


if __name__ == "__main__":
    main()
