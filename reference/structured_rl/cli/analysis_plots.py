"""Pictures of gaps, rates and constants."""

from collections.abc import Mapping, Sequence
from decimal import Context
from fractions import Fraction
from pathlib import Path

from structured_rl.cli.plots import figure, label_log_scale
from structured_rl.exact.rationals import ZERO, to_decimal
from structured_rl.formats.results import NO_GAPS
from structured_rl.models.catalogue import CATALOGUE
from structured_rl.witness.bound import Bound
from structured_rl.witness.constants import Constant, Problem

_STYLES: Mapping[Constant, tuple[str, str, str]] = {
    "K_un": ("#d55e00", "s", "--"),
    "K_lip": ("#0072b2", "D", "--"),
    "K_unstructured": ("#d55e00", "o", "-"),
    "K_structured": ("#0072b2", "^", "-"),
    "K_sharp": ("#009e73", "v", ":"),
    "K_kl": ("#cc79a7", "x", ":"),
}
_LABELLED_PAIRS = 40


def draw_pairs(path: Path, title: str, problem: Problem, bounds: Mapping[Constant, Bound | None]) -> None:
    """Gaps above and, where the constants apply, their rates below."""
    mdp, gaps = problem.mdp, problem.solution.gaps
    if gaps is None:
        with figure(path) as canvas:
            axes = canvas.subplots()
            axes.bar(mdp.states, list(map(_float, problem.solution.gain)), color="#777777")
            axes.set(title=f"{title}\n{NO_GAPS}", xlabel="index of the state", ylabel="optimal gain")
            axes.locator_params("x", integer=True)
        return
    pairs = [(x, a) for x, a in mdp.pairs if gaps[x][a]] or list(mdp.pairs)
    found = [bound for bound in bounds.values() if bound and bound.upper]
    with figure(path, 8, 6 if found else 4) as canvas:
        top, *rest = canvas.subplots(1 + bool(found), sharex=True, squeeze=False)[:, 0]
        top.bar(range(len(pairs)), [_float(gaps[x][a]) for x, a in pairs], color="#777777")
        top.set(title=title, ylabel="gap δ")
        for bound in found:
            colour, marker, line = _STYLES[bound.name]
            rates = [bound.proof.rates.get(z, ZERO) for z in pairs]
            shown = [i for i, (x, a) in enumerate(pairs) if rates[i] * gaps[x][a] * 10**6 > bound.upper]
            style = {"color": colour, "markerfacecolor": colour if line == "-" else "none"}
            rest[0].plot(shown, [_float(rates[i]) for i in shown], marker, label=f"{bound.name} {bound}", **style)
        for axes in rest:
            axes.set(ylabel="rate η (no mark: about 0)", yscale="log")
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
            label_log_scale(axes)
        ticks = range(0, len(pairs), 1 + len(pairs) // _LABELLED_PAIRS)
        labels = [f"{mdp.names.state(x)[:20]}, {mdp.names.action(x, a)[:20]}" for x, a in (pairs[i] for i in ticks)]
        bottom = [top, *rest][-1]
        bottom.set_xticks(ticks, labels, rotation=90 if len(pairs) > 6 else 0)
        bottom.set_xlabel("state, action")


def draw_sweep(path: Path, family: str, sizes: Sequence[int], rows: Sequence[Mapping[Constant, Bound | None]]) -> None:
    with figure(path) as canvas:
        axes = canvas.subplots()
        for name in rows[0]:
            colour, marker, line = _STYLES[name]
            if points := [(size, _float(b.upper)) for size, row in zip(sizes, rows) if (b := row[name]) and b.upper]:
                axes.plot(*zip(*points), marker + line, color=colour, label=name)
        counted = CATALOGUE[family].parameters[0].lower()
        axes.set(title=f"Regret per unit of log T on {family}", xlabel=counted, ylabel="K", xscale="log", yscale="log")
        axes.set_xticks(sizes, map(str, sizes))
        axes.set_xticks([], minor=True)
        label_log_scale(axes)
        axes.grid(alpha=0.25, which="both", axis="y")
        if axes.lines:
            axes.legend(frameon=False)


def _float(value: Fraction) -> float:
    return max(-1e200, min(float(to_decimal(value, Context(prec=17))), 1e200))
