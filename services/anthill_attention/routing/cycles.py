"""Breaks a graph's cycles, and sorts it topologically. Nodes are numbers, and a link is (source, target)."""

import heapq
from collections.abc import Iterable, Iterator

Link = tuple[int, int]


def break_cycles(size: int, strongest_first: Iterable[Link]) -> Iterator[bool]:
    """Whether each link is kept. One is dropped only if it would close a cycle of kept links that are no weaker."""
    bits = [1 << node for node in range(size)]
    below, above = bits.copy(), bits.copy()  # all that each node reaches, and all that reach it

    def add(sets: list[int], owners: int, members: int) -> None:
        while owners:
            owner = owners.bit_length() - 1
            sets[owner] |= members
            owners ^= bits[owner]

    for source, target in strongest_first:
        stays = not below[target] & bits[source]
        if stays and not below[source] & bits[target]:
            newly_above, newly_below = above[source] & ~above[target], below[target] & ~below[source]
            add(below, newly_above, newly_below)
            add(above, newly_below, newly_above)
        yield stays


def in_order(size: int, links: Iterable[Link]) -> Iterator[int]:
    """Kahn's topological sort, taking the lowest ready node first."""
    waits_for = [0] * size
    successors: list[list[int]] = [[] for _ in range(size)]
    for source, target in links:
        waits_for[target] += 1
        successors[source].append(target)
    free = [node for node in range(size) if not waits_for[node]]
    while free:
        yield (node := heapq.heappop(free))
        for target in successors[node]:
            waits_for[target] -= 1
            if not waits_for[target]:
                heapq.heappush(free, target)
