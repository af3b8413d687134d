"""What all plots share. Matplotlib is slow to import, so that waits until something is drawn."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIZE = (7, 4.2)
"""The width and height of a figure, in inches."""


def axes_to_draw_on(ax: "Axes | None") -> "Axes":
    """The user's axes, or those of a new pyplot figure, which a notebook shows and `plt.show()` finds."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    _, axes = pyplot.subplots(figsize=SIZE, layout="constrained")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plain_text(text: str) -> str:
    """A user's name as a label. Matplotlib reads $x$ as a formula, and leaves _x out of a legend."""
    from matplotlib import rcParams

    escaped = text.replace("$", r"\$") if rcParams["text.parse_math"] else text
    return f"\N{ZERO WIDTH SPACE}{escaped}" if text.startswith("_") else escaped


def label_log_scale(axes: "Axes") -> None:
    """Plain numbers on a logarithmic y axis. A short one may hold no two powers of ten, so it gets more."""
    from matplotlib.ticker import LogLocator

    low, high = axes.get_ylim()
    if high < 100 * low:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
