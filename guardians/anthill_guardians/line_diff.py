"""Which lines an edit kept, by Myers's algorithm. difflib's answer is not minimal, and can take it minutes."""

from anthill.errors import Refusal

MAX_CHANGED_LINES = 2000
Run = tuple[int, int, int]
_Trail = tuple[Run, "_Trail"] | None


def common_runs(old: list[str], new: list[str]) -> list[Run]:
    """The old row, the new row and the length of each run of kept lines. The last one reaches both ends."""
    furthest: dict[int, tuple[int, _Trail]] = {1: (0, None)}  # by the old row less the new row
    for changes in range(MAX_CHANGED_LINES + 1):
        for shift in range(-changes, changes + 1, 2):
            adds = shift == -changes or (shift != changes and furthest[shift - 1][0] < furthest[shift + 1][0])
            start, trail = furthest[shift + 1 if adds else shift - 1]
            row = start = start + (not adds)
            while row < len(old) and row - shift < len(new) and old[row] == new[row - shift]:
                row += 1
            is_last = (row, row - shift) == (len(old), len(new))
            if row > start or is_last:
                trail = (start, start - shift, row - start), trail
            if is_last:
                return _in_order(trail)
            furthest[shift] = row, trail
    raise Refusal(f"it adds and removes over {MAX_CHANGED_LINES:,} lines of a file with mixed line ends; change less")


def _in_order(trail: _Trail) -> list[Run]:
    runs = []
    while trail:
        run, trail = trail
        runs.append(run)
    return runs[::-1]
