"""`limit` and `offset`, as every list that can grow takes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query

from anthill.base.wire import Page

T = TypeVar("T")


@dataclass(frozen=True)
class Window:
    limit: int
    offset: int

    def cut(self, items: Sequence[T]) -> list[T]:
        return list(items[self.offset : self.offset + self.limit])

    def page(self, shown: list[T], total: int) -> Page[T]:
        """For items that are costly to make: `cut` their ids, and make only those."""
        return Page(items=shown, total=total, limit=self.limit, offset=self.offset)

    def of(self, items: Sequence[T]) -> Page[T]:
        return self.page(self.cut(items), len(items))


async def _window(
    limit: Annotated[int, Query(ge=1, le=200, description="The most items to give.")] = 50,
    offset: Annotated[int, Query(ge=0, le=2**53, description="How many to skip.")] = 0,
) -> Window:
    return Window(limit, offset)


Paging = Annotated[Window, Depends(_window)]
