"""Not in the paper: the best that a confidence set allows, as UCRL2 and KL-UCRL compute it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.distributions import Distribution, Vector, bernoulli
from structured_rl.exact.enclosures import Real, squeeze
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfSearch, kinf
from structured_rl.spec.model import MDP, Table
from structured_rl.spec.optimality import Solver, solve

IndexSearch: TypeAlias = Callable[[Distribution[int], Vector, Fraction, int], tuple[Fraction, Fraction]]
"""Given p, the values, a radius and a number of bits, proposes an interval about that narrow."""


def optimistic_law(p: Distribution[int], worst_first: Sequence[int], radius: Fraction) -> Distribution[int]:
    """The best p′ with ‖p′ − p‖₁ ≤ radius: a mass of up to radius / 2 moves from the worst outcomes to the best."""
    *others, best = worst_first
    masses, movable = dict(p), radius / 2
    for y in others:
        if moved := min(p[y], movable):
            masses[y] -= moved
            masses[best] = masses.get(best, ZERO) + moved
            movable -= moved
    return Distribution.proportional_to(masses)


def optimistic_mean(p: Distribution[int], values: Vector, radius: Fraction) -> Fraction:
    """The largest p′·values with ‖p′ − p‖₁ ≤ radius."""
    worst_first = sorted(range(len(values)), key=values.__getitem__)
    return optimistic_law(p, worst_first, radius) @ values


def optimistic_model(mdp: MDP, radii: Table[Fraction], solver: Solver = solve) -> MDP:
    """A model within the ℓ₁ balls that has the largest gain in every state, by policy iteration over the balls.

    Each round solves the model, and moves each pair to the best law of its ball under that solution. A pair whose law
    is already as good stays as it is, so the rounds end.
    """
    model = mdp
    while True:
        solution = solver(model)
        g, h = solution.gain, solution.bias
        worst_first = sorted(mdp.states, key=list(zip(g, h)).__getitem__)
        better = {}
        for x, a in mdp.pairs:
            old, new = model[x, a].p, optimistic_law(mdp[x, a].p, worst_first, radii[x][a])
            if (new @ g, new @ h) > (old @ g, old @ h):
                better[x, a] = Kernel(new, mdp[x, a].reward)
        if not better:
            return model
        model = model.changed(better)


def optimistic_gain(mdp: MDP, radii: Table[Fraction], solver: Solver = solve) -> Vector:
    """The largest g*(x) of any model with ‖p′(·|z) − p(·|z)‖₁ ≤ radii(z) at each pair, and the same rewards."""
    return solver(optimistic_model(mdp, radii, solver)).gain


def kl_optimistic_mean(
    p: Distribution[int], values: Vector, radius: Fraction, propose: IndexSearch, search: KinfSearch
) -> Real:
    """The largest p′·values with KL(p, p′) ≤ radius. Each end of a proposed interval is kept only if Kinf proves it."""
    if radius == 0 or p @ values == values.highest:
        return p @ values

    def bracket(bits: int) -> tuple[Fraction, Fraction]:
        low, high = propose(p, values, radius, bits)
        low = low if is_within_kl(p, values, radius, low, search) else p @ values
        high = values.highest if is_within_kl(p, values, radius, high, search) else min(high, values.highest)
        return low, high

    return squeeze(bracket)


def is_within_kl(p: Distribution[int], values: Vector, radius: Fraction, mean: Fraction, search: KinfSearch) -> bool:
    """Whether some p′ with KL(p, p′) ≤ radius has p′·values ≥ mean. Kinf's reward is 1 already, so only p moves."""
    return kinf(Kernel(p, bernoulli(ONE)), values, 1 + mean, search) <= radius
