"""The results of `analyze`, for a person."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from structured_rl.api import sentences
from structured_rl.api.solutions import table_of_states
from structured_rl.display.numbers import counted, number, rounded
from structured_rl.display.report import Report, Table
from structured_rl.display.sentences import solution_facts
from structured_rl.exact.enclosures import interval
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ZERO
from structured_rl.formats.results import count_optimal_policies, printed_bounds
from structured_rl.spec.divergence import divergence
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import Constant, Problem
from structured_rl.witness.proofs import Alternative


def analysis_report(title: str, problem: Problem, bounds: Mapping[Constant, Bound | None], limit: int | None) -> Report:
    """Confusing models are worked out only for the `limit` costliest pairs."""
    found = {name: bound for name in sentences.MEANINGS if (bound := bounds.get(name))}
    yield from _summary(title, problem)
    yield ""
    yield table_of_states(problem.solution, problem.mdp.names)
    yield ""
    yield from sentences.about_the_constants(problem, bounds)
    if not found:
        return
    yield from _closed_forms(problem)
    if problem.setting.suboptimal:
        yield from _rates(problem, found, limit)
    yield ""
    yield "≈ marks a rounded value; --json gives exact ones."


def _summary(title: str, problem: Problem) -> Iterator[str]:
    mdp = problem.mdp
    if not problem.not_ergodic:
        kind = "ergodic"
    elif problem.is_communicating:
        kind = f"communicating but {problem.not_ergodic}"
    else:
        kind = f"not communicating and {problem.not_ergodic}"
    yield f"{title}: {counted(len(mdp.states), 'state')}, {counted(len(mdp.pairs), 'pair')}, {kind}."
    facts = solution_facts(problem.solution)
    count = count_optimal_policies(problem)
    if count:
        facts += f"; {number(count)} optimal {'policy' if count == 1 else 'policies'}"
    yield f"{facts[0].upper()}{facts[1:]}."


def _closed_forms(problem: Problem) -> Iterator[str]:
    texts = {name: number(value) for name, value in printed_bounds(problem).items() if not isinstance(value, str)}
    if "K_un_printed" not in texts:
        return
    sentence = f"The paper's closed forms give K_un ≤ {texts['K_un_printed']}"
    if "S_lip" in texts:
        sentence += f", and K_lip ≤ {texts['K_lip_printed']} with S_lip = {texts['S_lip']} and A_lip = {texts['A_lip']}"
    yield f"{sentence}."


def _rates(problem: Problem, found: Mapping[Constant, Bound], limit: int | None) -> Report:
    """Costliest pairs first, each with the confusing model that charges it most."""
    setting, names = problem.setting, problem.mdp.names
    main = found.get("K_structured") or found["K_unstructured"]
    pairs = sorted(setting.suboptimal, key=lambda z: -round(main.share(z), 5))
    shown = pairs[:limit]
    header = ["state", "action", "gap", *found]
    rows = [
        [names.state(z[0]), names.action(*z), number(setting.gap(z)), *(_rate(each, z) for each in found.values())]
        for z in shown
    ]
    models = _charging_models(main, shown)
    if problem.needs_flow:
        header.append("purpose")
        for row, z in zip(rows, shown):
            row.append(_purpose(main, z, z in models))
    whose = " These are the rates of the upper end." if main.is_wide else ""
    yield ""
    yield f"Exploration rates η: a suboptimal pair is played η log T times.{whose}"
    yield Table(header, rows, len(pairs))
    explained = [_explanation(problem, z, models[z]) for z in shown if z in models and not main.is_negligible(z)]
    if explained:
        yield ""
        yield f"The confusing model that forces each exploration in {main.name}:"
        yield Table(["explored", "to rule out", "a model with"], explained)


def _purpose(bound: Bound, z: Pair, is_charged: bool) -> str:
    """A rate pays for the way when the flow sets it, and the evidence that the pair must give does not."""
    if bound.is_negligible(z):
        return ""
    mostly_travel = 100 * bound.travel[z[0]][z[1]] > bound.proof.rates.get(z, ZERO)
    return "the way there" if mostly_travel or not (is_charged or bound.is_wide) else "evidence"


def _charging_models(bound: Bound, pairs: Sequence[Pair]) -> dict[Pair, Alternative]:
    phi = bound.problem.mdp
    best: dict[Pair, tuple[Fraction, Alternative]] = {}
    for alternative, price in zip(bound.alternatives, bound.proof.prices):
        for z in set(pairs).intersection(alternative.changes):
            weight = divergence(phi[z], alternative.changes[z])
            if weight is INFINITY or weight == 0:
                continue
            charge = price * interval(weight, Fraction(1, 1000))[0]
            if z not in best or charge >= best[z][0]:
                best[z] = charge, alternative
    return {z: alternative for z, (_, alternative) in best.items()}


def _explanation(problem: Problem, z: Pair, alternative: Alternative) -> list[str]:
    phi = problem.mdp
    change = _change(phi, z, alternative.changes[z])
    if not problem.needs_flow:
        return [_pair(phi, z), f"{_pair(phi, alternative.pair)} being optimal", change]
    if len(alternative.changes) > 1:
        change += f", and {counted(len(alternative.changes) - 1, 'more pair')}"
    return [_pair(phi, z), f"a better policy with {_pair(phi, alternative.pair)}", change]


def _change(phi: MDP, z: Pair, kernel: Kernel) -> str:
    """The mean reward, and the next state that gains most, where the eye can see a difference."""
    y = max(kernel.p, key=lambda y: kernel.p[y] - phi[z].p[y])
    moves = {"r": (phi[z].r, kernel.r), f"p({phi.names.state(y)})": (phi[z].p[y], kernel.p[y])}
    largest = max(abs(new - old) for old, new in moves.values())
    visible = {label: (old, new) for label, (old, new) in moves.items() if abs(new - old) * 10**4 > largest}
    texts = [f"{label}: {number(old, 4)} → {number(new, 4)}" for label, (old, new) in visible.items()]
    return ", ".join(texts) or "another reward law"


def _rate(bound: Bound, z: Pair) -> str:
    rate = bound.rate(z)
    if rate is INFINITY:
        return str(rate)
    if bound.lower == bound.upper or rate == 0:
        return number(rate)
    return "≈0" if bound.is_negligible(z) else rounded(rate)


def _pair(mdp: MDP, z: Pair) -> str:
    return f"({mdp.names.state(z[0])}, {mdp.names.action(*z)})"
