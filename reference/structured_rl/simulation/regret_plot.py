"""Regret against log T, on which a bound K log T is a straight line."""

import math
import re
import statistics
import textwrap
from collections.abc import Collection, Mapping, Sequence
from decimal import ROUND_FLOOR, Context
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from structured_rl.api.bounds import Bounds
from structured_rl.api.lower_bounds import bounds
from structured_rl.display.axes import axes_to_draw_on, label_log_scale, plain_text
from structured_rl.display.numbers import decimal
from structured_rl.errors import InputError
from structured_rl.exact.rationals import to_decimal
from structured_rl.formats.runs import Run
from structured_rl.search.progress import Progress, silent
from structured_rl.simulation.steps import is_general
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import CONSTANTS, Constant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Band: TypeAlias = Literal["range", "confidence"]

WIDE = Fraction(1, 1000)
"""Past this relative width, the three digits of a label would not hold for the whole interval."""
_FLATTENED = 10
"""A line that ends this many times lower than another is hard to read on a linear axis."""
_UPPER_BOUNDS: Mapping[Constant, str] = {"K_un": ":", "K_lip": "-."}


def bounds_for_a_plot(
    mdp: MDP, structure: Structure | None, progress: Progress = silent, any_size: bool = False
) -> Bounds:
    return bounds(mdp, structure, width="1e-6", structured_width="1e-4", progress=progress, any_size=any_size)


def constant_that_applies(known: Bounds) -> Constant:
    """A learner that knows the structure may beat K_unstructured, so that is no lower bound under a structure."""
    is_structured = is_general(known.problem.structure) and not known.problem.outside_structure
    return "K_structured" if is_structured else "K_unstructured"


def why_no_bound(known: Bounds, start: int) -> str | None:
    """From outside the closed class, a learner may never need to enter it."""
    reason = known.reasons.get(constant_that_applies(known))
    if reason is None and start in known.left_out:
        inside = min(known.problem.communicating.states)
        return f"it is about a start in the closed class, such as --start {inside} (start={inside} in Python)"
    return reason


def draw_regret(
    ax: "Axes | None",
    by_learner: Mapping[str, Sequence[Run]],
    ignoring_structure: Sequence[str],
    known: Bounds | None,
    start: int,
    upper_bounds: bool,
    labels: Mapping[str, str],
    log_regret: bool | None,
    band: Band,
) -> "Axes":
    if unknown := set(labels) - {*by_learner, *CONSTANTS}:
        raise InputError(f"the labels {sorted(unknown)} are for no constant, and for none of {list(by_learner)}")
    if band not in get_args(Band):
        raise InputError(f"the band is 'range' or 'confidence', not {band!r}")
    axes = axes_to_draw_on(ax)
    names = {learner: labels.get(learner, plain_text(name)) for learner, name in _short_names(by_learner).items()}
    ends = [_draw_runs(axes, runs, names[learner], band) for learner, runs in by_learner.items()]

    note = ""
    if known is not None:
        last_step = max(runs[0].steps for runs in by_learner.values())
        constant = constant_that_applies(known)
        if reason := why_no_bound(known, start):
            note = plain_text(f"No lower bound: {reason}.")
        elif bound := known[constant]:
            label = labels.get(constant, _lower_bound_label(bound))
            ends.append(_draw_slope(axes, bound.lower, last_step, label, "black", "--"))
            if constant == "K_structured" and ignoring_structure:
                note = f"Not using the bound's structure: {', '.join(names[each] for each in ignoring_structure)}."
        for name, style in _UPPER_BOUNDS.items() if upper_bounds else ():
            if (bound := known[name]) is not None:
                label = labels.get(name, f"{name}, an upper bound on K: {decimal(bound.upper, 3)} log T")
                ends.append(_draw_slope(axes, bound.upper, last_step, label, "grey", style))

    shaded = "range of the seeds" if band == "range" else "95% interval"
    axes.set(xscale="log", xlabel="steps T", ylabel=f"mean regret, and {shaded}")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    lowest = min(filter(None, ends), default=1)
    if log_regret or (log_regret is None and max(ends) > _FLATTENED * lowest):
        axes.set_yscale("log")
        axes.set_ylim(bottom=lowest / 30)
        label_log_scale(axes)
    title = textwrap.fill(note, 45, break_on_hyphens=False)
    axes.legend(loc="upper left", title=title, alignment="left", edgecolor="none")
    return axes


def _draw_runs(axes: "Axes", runs: Sequence[Run], label: str, band: Band) -> float:
    """The mean over the seeds, in its band. The result is the height at which the line ends."""
    curves = [dict(run.curve) for run in runs]
    steps = [step for step in curves[0] if all(step in curve for curve in curves)]
    by_step = [[curve[step] for curve in curves] for step in steps]
    means = [statistics.fmean(regrets) for regrets in by_step]
    (line,) = axes.plot(steps, means, label=label)
    if len(runs) > 1:
        lows, highs = zip(*(_band(regrets, band) for regrets in by_step))
        axes.fill_between(steps, lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)
    return means[-1]


def _band(regrets: Sequence[float], band: Band) -> tuple[float, float]:
    """The range, or Student's interval for the mean at 95%. Regret is never negative."""
    if band == "range":
        return min(regrets), max(regrets)
    from scipy.special import stdtrit

    mean = statistics.fmean(regrets)
    margin = float(stdtrit(len(regrets) - 1, 0.975)) * statistics.stdev(regrets) / math.sqrt(len(regrets))
    return max(mean - margin, 0), mean + margin


def _draw_slope(axes: "Axes", K: Fraction, last_step: int, label: str, colour: str, style: str) -> float:
    """With many points, so that it stays right if the user makes the axis linear."""
    steps = [last_step ** (i / 200) for i in range(201)]
    heights = [float(K) * math.log(step) for step in steps]
    axes.plot(steps, heights, label=label, color=colour, linestyle=style, linewidth=1)
    return heights[-1]


def _lower_bound_label(bound: Bound) -> str:
    label = f"asymptotic lower bound: {decimal(bound.lower, 3)} log T"
    if bound.width > WIDE:
        rounded_down = float(to_decimal(bound.lower, Context(prec=3, rounding=ROUND_FLOOR)))
        label = f"asymptotic lower bound: {decimal(rounded_down, 3)} log T\n(proved lower end)"
    if bound.warning:
        label += "\n" + textwrap.fill(f"({bound.warning})", 40)
    return label


def _short_names(learners: Collection[str]) -> dict[str, str]:
    """`package.module:Factory(depth=3)` becomes `Factory(depth=3)`, unless two would then look alike."""
    short = {learner: re.sub(r"^[\w.]+:(?=[A-Za-z_][\w.-]*(\(|$))", "", learner) for learner in learners}
    if len(set(short.values())) < len(short):
        return {learner: learner for learner in learners}
    return short
