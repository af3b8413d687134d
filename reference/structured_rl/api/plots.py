"""Pictures of gaps, rates and constants."""

from collections.abc import Mapping, Sequence
from decimal import Context
from fractions import Fraction
from typing import TYPE_CHECKING

from structured_rl.display.axes import label_log_scale, plain_text
from structured_rl.display.sentences import NO_GAPS
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import to_decimal
from structured_rl.spec.model import MDP, Pair
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import Constant, Problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_STYLES: Mapping[Constant, tuple[str, str, str]] = {
    "K_un": ("#d55e00", "s", "--"),
    "K_lip": ("#0072b2", "D", "--"),
    "K_unstructured": ("#d55e00", "o", "-"),
    "K_structured": ("#0072b2", "^", "-"),
    "K_sharp": ("#009e73", "v", ":"),
    "K_kl": ("#cc79a7", "x", ":"),
}
_GREY = "#777777"
_LABELLED_PAIRS = 40
_LEVEL_CHARACTERS = 24
"""Longer labels would overlap on small axes, unless they are turned."""


def draw_gaps(axes: "Axes", problem: Problem) -> None:
    """The gap of each suboptimal pair, or the gain of each state if there are no gaps."""
    mdp = problem.mdp
    gaps: Sequence[Sequence[Fraction]] | None = problem.solution.gaps
    if problem.why_not("K_unstructured") is None:
        gaps = problem.setting.gaps
        pairs = list(problem.setting.suboptimal)
    elif gaps is not None:
        pairs = [(x, a) for x, a in mdp.pairs if gaps[x][a]]
    else:
        axes.bar(mdp.states, list(map(_float, problem.solution.gain)), color=_GREY)
        axes.set(xlabel=f"index of the state\n({NO_GAPS})", ylabel="optimal gain")
        axes.locator_params("x", integer=True)
        return
    pairs = pairs or list(mdp.pairs)
    axes.bar(range(len(pairs)), [_float(gaps[x][a]) for x, a in pairs], color=_GREY)
    axes.set_ylabel("gap δ")
    _label_pairs(axes, mdp, pairs)


def draw_rates(axes: "Axes", bounds: Sequence[Bound]) -> None:
    problem = bounds[0].problem
    pairs = problem.setting.suboptimal
    for bound in bounds:
        colour, marker, line = _STYLES[bound.name]
        rates = [(i, rate) for i, z in enumerate(pairs) if (rate := bound.rate(z)) is not INFINITY]
        shown = [(i, _float(rate)) for i, rate in rates if not bound.is_negligible(pairs[i])]
        fill = colour if line == "-" else "none"
        axes.plot(*zip(*shown), marker, color=colour, markerfacecolor=fill, label=f"{bound.name} {bound}")
    axes.set(ylabel="rate η (no mark: about 0)", yscale="log")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    label_log_scale(axes)
    _label_pairs(axes, problem.mdp, pairs)


def draw_sweep(axes: "Axes", sizes: Sequence[int], rows: Sequence[Mapping[Constant, Bound | None]]) -> None:
    """Each constant against the size. A wide interval is a line at its lower end, with a band up to its upper end."""
    for name in rows[0]:
        colour, marker, line = _STYLES[name]
        found = {size: bound for size, row in zip(sizes, rows) if (bound := row[name]) and bound.upper}
        lower = [_float(bound.lower) for bound in found.values()]
        if found:
            axes.plot(list(found), lower, marker + line, color=colour, label=name)
        if any(bound.is_wide for bound in found.values()):
            upper = [_float(bound.upper) for bound in found.values()]
            axes.fill_between(list(found), lower, upper, color=colour, alpha=0.15, linewidth=0)
    axes.set(ylabel="K", xscale="log", yscale="log")
    axes.set_xticks(sizes, map(str, sizes))
    axes.set_xticks([], minor=True)
    label_log_scale(axes)
    axes.grid(alpha=0.25, which="both", axis="y")
    if axes.lines:
        axes.legend(frameon=False)


def _label_pairs(axes: "Axes", mdp: MDP, pairs: Sequence[Pair]) -> None:
    ticks = range(0, len(pairs), 1 + len(pairs) // _LABELLED_PAIRS)
    labels = [f"{mdp.names.state(x)[:20]}, {mdp.names.action(x, a)[:20]}" for x, a in (pairs[i] for i in ticks)]
    axes.set_xticks(ticks, map(plain_text, labels), rotation=90 if sum(map(len, labels)) > _LEVEL_CHARACTERS else 0)
    axes.set_xlabel("state, action")


def _float(value: Fraction) -> float:
    return max(-1e200, min(float(to_decimal(value, Context(prec=17))), 1e200))
