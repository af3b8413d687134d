"""The plot of `simulate`."""

import math
import statistics
import textwrap
from pathlib import Path

from structured_rl.cli.plots import figure
from structured_rl.cli.simulation_report import Constants
from structured_rl.simulation.runs import Simulation

_DASHES = {"K_un": (0, (6, 2)), "K_lip": (0, (5, 2, 1, 2)), "K_unstructured": (0, (2, 2)), "K_structured": (0, (1, 1))}
_WORTH_A_PANEL = 5
"""Regrets this many times apart get a second, closer view."""


def draw_regret(path: Path, model: str, simulation: Simulation, known: Constants) -> None:
    """Regret against log T, on which K log T is a straight line."""
    groups = simulation.by_learner
    tops = sorted(float(simulation.regret(label).worst) for label in groups)
    small = [top for top in tops if 0 < top * _WORTH_A_PANEL < tops[-1]]
    heights = [tops[-1] or 1, *([2 * small[-1]] if small else [])]
    times = [t for t, _ in simulation.runs[0].curve]
    with figure(path, width=4 + 4 * len(heights), height=5) as canvas:
        for axes, height in zip(canvas.subplots(1, len(heights), squeeze=False)[0], heights):
            lines = []
            for runs in groups.values():
                regrets = list(zip(*([regret for _, regret in run.curve] for run in runs)))
                lines += axes.plot(times, list(map(statistics.fmean, regrets)))
                ends = list(map(min, regrets)), list(map(max, regrets))
                axes.fill_between(times, *ends, color=lines[-1].get_color(), alpha=0.15, linewidth=0)
            for name, bound in known.found.items():
                slope = [float(bound) * math.log(t) for t in times]
                lines += axes.plot(times, slope, color="0.3", linewidth=1, linestyle=_DASHES[name])
            axes.set(xscale="log", xlabel="T", ylabel="regret", ylim=(0, 1.05 * height))
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.xaxis.set_minor_formatter("")
            axes.set_title("closer" if height != heights[0] else "", loc="left", fontsize="medium")
        seeds = len(simulation.runs) // len(groups)
        canvas.suptitle(f"{model}: regret" + f", with the mean and range of {seeds} seeds" * (seeds > 1))
        labels = [textwrap.fill(label, 40) for label in groups]
        labels += [f"{name} log T = {float(bound):.4g} log T" for name, bound in known.found.items()]
        caveat = "K log T lines are asymptotic slopes: a finite run may lie below them." if known.found else None
        canvas.legend(lines, labels, loc="outside lower center", ncols=len(heights) + 1, title=caveat, frameon=False)
