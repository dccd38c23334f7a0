"""Starts a quiz or a city, and stops it if the command ends early."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from secrets import token_hex

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill_cli.client.kernel import Kernel


def new_id(scenario: str) -> str:
    """Chosen here, so that the colony can be stopped even if the kernel's answer never arrives."""
    return f"{scenario}-{token_hex(5)}"


@contextmanager
def started(kernel: Kernel, route: str, request: Wire, colony_id: str) -> Iterator[None]:
    """Stops the colony if the block raises, since nobody would be there to see what it spends."""
    try:
        kernel.api("POST", route, json=request.model_dump(exclude_unset=True) | {"colony_id": colony_id})
        yield
    except BaseException as error:
        if not isinstance(error, AnthillError) or error.code != "SERVICE_DOWN":
            abandon(kernel, colony_id)
        raise


def abandon(kernel: Kernel, colony_id: str) -> None:
    with suppress(AnthillError):  # it has ended, or never began
        kernel.stop(colony_id)
