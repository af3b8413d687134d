"""The plot of `simulate`."""

import textwrap
from pathlib import Path

from structured_rl.api.constants import Bounds
from structured_rl.cli.plots import figure
from structured_rl.simulation.results import Simulation

_WORTH_A_PANEL = 5
"""A line that ends this many times lower than the top of the plot gets a second, closer view."""


def save_regret_plot(path: Path, model: str, simulation: Simulation, known: Bounds, upper_bounds: bool) -> None:
    import numpy as np

    with figure(path) as canvas:
        axes = simulation.plot(canvas.subplots(), bounds=known, upper_bounds=upper_bounds)
        _, top = axes.get_ylim()
        ends = [np.asarray(line.get_ydata())[-1] for line in axes.lines]
        small = [end for end in ends if 0 < end * _WORTH_A_PANEL < top]
        if small:
            canvas.clear()
            canvas.set_figwidth(11)
            whole, closer = canvas.subplots(1, 2)
            simulation.plot(whole, bounds=known, upper_bounds=upper_bounds)
            simulation.plot(closer, bounds=known, upper_bounds=upper_bounds)
            closer.set(ylim=(0, 1.5 * max(small)), ylabel="regret, seen closer")
            closer.legend().remove()
        canvas.suptitle(textwrap.fill(f"{model}: {simulation.title()}", 80), fontsize="medium")
