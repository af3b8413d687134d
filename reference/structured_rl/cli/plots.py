"""Figures, drawn without a display and saved whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from structured_rl.display.axes import SIZE
from structured_rl.formats.files import UnwritableFile, writing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def require_plot_path(path: Path) -> None:
    """Call this before a long computation, so that a bad name does not waste it."""
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise UnwritableFile(f"cannot draw {path}: its name must end in {', '.join(PLOT_SUFFIXES)}")


@contextmanager
def figure(path: Path, width: float = SIZE[0], height: float = SIZE[1]) -> Iterator["Figure"]:
    """Math text is off, so that a label such as $x$ stays text."""
    import matplotlib
    from matplotlib.figure import Figure

    require_plot_path(path)
    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        canvas = Figure(figsize=(width, height), dpi=130, layout="constrained")
        yield canvas
        with writing(path) as file:
            canvas.savefig(file, format=path.suffix[1:].lower())
