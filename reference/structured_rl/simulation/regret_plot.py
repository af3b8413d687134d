"""Regret against log T, on which a bound K log T is a straight line."""

import math
import re
import statistics
import textwrap
from collections.abc import Mapping, Sequence
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import TYPE_CHECKING

from structured_rl.api.constants import Bounds
from structured_rl.api.lower_bounds import bounds
from structured_rl.display.axes import axes_to_draw_on, plain_text
from structured_rl.errors import InputError
from structured_rl.exact.rationals import to_decimal
from structured_rl.formats.runs import Run
from structured_rl.search.progress import Progress, silent
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure, Unstructured
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import CONSTANTS, Constant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDE = Fraction(1, 1000)
"""Past this relative width, the three digits of a label would not hold for the whole interval."""
_UPPER_BOUNDS: Mapping[Constant, str] = {"K_un": ":", "K_lip": "-."}


def bounds_for_a_plot(
    mdp: MDP, structure: Structure | None, progress: Progress = silent, any_size: bool = False
) -> Bounds:
    return bounds(mdp, structure, width="1e-6", structured_width="1e-4", progress=progress, any_size=any_size)


def constant_that_applies(known: Bounds) -> Constant:
    """A learner that knows the structure may beat K_unstructured, so that is no lower bound under a structure."""
    structure = known.problem.structure
    if structure is None or isinstance(structure, Unstructured) or known.problem.outside_structure:
        return "K_unstructured"
    return "K_structured"


def draw_regret(
    ax: "Axes | None",
    by_learner: Mapping[str, Sequence[Run]],
    known: Bounds | None,
    upper_bounds: bool,
    labels: Mapping[str, str],
) -> "Axes":
    if unknown := set(labels) - {*by_learner, *CONSTANTS}:
        raise InputError(f"the labels {sorted(unknown)} are for no constant, and for none of {list(by_learner)}")
    axes = axes_to_draw_on(ax)
    names = _short_names(list(by_learner))
    for learner, runs in by_learner.items():
        _draw_runs(axes, runs, labels.get(learner, plain_text(names[learner])))

    legend_title = None
    if known is not None:
        last_step = max(runs[0].steps for runs in by_learner.values())
        constant = constant_that_applies(known)
        if (bound := known[constant]) is not None:
            label = labels.get(constant, _lower_bound_label(bound))
            _draw_slope(axes, bound.lower, last_step, label, "black", "--")
        else:
            legend_title = plain_text(textwrap.fill(f"No lower bound: {known.reasons[constant]}.", 50))
        for name, style in _UPPER_BOUNDS.items() if upper_bounds else ():
            if (bound := known[name]) is not None:
                label = labels.get(name, f"{name}, an upper bound on K: {short_figure(bound.upper)} log T")
                _draw_slope(axes, bound.upper, last_step, label, "grey", style)

    axes.set(xscale="log", xlabel="steps T", ylabel="regret")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.legend(loc="upper left", title=legend_title, alignment="left", edgecolor="none")
    return axes


def _draw_runs(axes: "Axes", runs: Sequence[Run], label: str) -> None:
    """The mean over the seeds, in a band from the least to the most."""
    steps = [step for step, _ in runs[0].curve]
    curves = [[regret for _, regret in run.curve] for run in runs]
    by_step = list(zip(*curves))
    (line,) = axes.plot(steps, [statistics.fmean(regrets) for regrets in by_step], label=label)
    least = [min(regrets) for regrets in by_step]
    most = [max(regrets) for regrets in by_step]
    axes.fill_between(steps, least, most, color=line.get_color(), alpha=0.15, linewidth=0)


def _draw_slope(axes: "Axes", K: Fraction, last_step: int, label: str, colour: str, style: str) -> None:
    """With many points, so that it stays right if the user makes the axis linear."""
    steps = [last_step ** (i / 200) for i in range(201)]
    heights = [float(K) * math.log(step) for step in steps]
    axes.plot(steps, heights, label=label, color=colour, linestyle=style, linewidth=1)


def _lower_bound_label(bound: Bound) -> str:
    if bound.width > WIDE:
        rounded_down = float(to_decimal(bound.lower, Context(prec=3, rounding=ROUND_FLOOR)))
        label = f"asymptotic lower bound: {short_figure(rounded_down)} log T\n(proved lower end)"
    else:
        label = f"asymptotic lower bound: {short_figure(bound.lower)} log T"
    if bound.warning:
        label += "\n" + textwrap.fill(f"({bound.warning})", 40)
    return label


def short_figure(value: Fraction | float) -> str:
    return f"{float(value):,.0f}" if 999.5 <= value < 10**7 else f"{float(value):.3g}"


def _short_names(learners: Sequence[str]) -> dict[str, str]:
    """`package.module:Factory(depth=3)` becomes `Factory(depth=3)`, unless two would then look alike."""
    short = {learner: re.sub(r"^[\w.]+:(?=[A-Za-z_][\w.]*(\(|$))", "", learner) for learner in learners}
    if len(set(short.values())) < len(short):
        return {learner: learner for learner in learners}
    return short
