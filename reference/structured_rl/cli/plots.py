"""Figures, drawn without a display and saved whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from structured_rl.formats.files import UnwritableFile, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def require_plot_path(path: Path) -> None:
    """Call this before a long computation, so that a bad name does not waste it."""
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise UnwritableFile(f"cannot draw {path}: its name must end in {', '.join(PLOT_SUFFIXES)}")


@contextmanager
def figure(path: Path, width: float = 7, height: float = 4.2) -> Iterator["Figure"]:
    """Math text is off, so that a label such as $x$ stays text."""
    import matplotlib
    from matplotlib.figure import Figure

    require_plot_path(path)
    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        canvas = Figure(figsize=(width, height), dpi=130, layout="constrained")
        yield canvas
        with replacing(path) as temporary:
            canvas.savefig(temporary)


def label_log_scale(axes: "Axes") -> None:
    """Plain numbers on a logarithmic y axis. A short one may hold no two powers of ten, so it gets more."""
    from matplotlib.ticker import LogLocator

    low, high = axes.get_ylim()
    if high < 100 * low:
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
