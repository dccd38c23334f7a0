"""The colours and the file format that bench's and lab's plots share."""

from pathlib import Path

from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#8c8c8c"


def colour_of(low: float, high: float) -> str:
    """Grey, unless the interval of a difference leaves out zero."""
    return BLUE if low > 0 else ORANGE if high < 0 else GREY


def save(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=120)
