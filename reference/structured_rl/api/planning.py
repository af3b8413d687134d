"""Not in the paper: exact answers for the other solvers of a regret paper, on input as users write it."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import TypeAlias

from structured_rl.errors import InvalidModel, InvalidNumber
from structured_rl.exact.backend import to_flint, to_fraction
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.enclosures import Real
from structured_rl.exact.infinity import spells_infinity
from structured_rl.exact.rationals import ZERO, Number, rational
from structured_rl.reading.rewards import MeanOnly
from structured_rl.reading.rows import distribution
from structured_rl.reading.tables import index, listed, nested
from structured_rl.search.kl_indices import propose_kl_index
from structured_rl.search.policies import require_mdp, solve
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec import regret
from structured_rl.spec.beyond import discounting, optimism
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Table

Row: TypeAlias = Collection[Number] | Mapping[int, Number]

_BLOCK = 100
"""Values are reduced to lowest terms once in this many steps."""


def discounted_values(mdp: MDP, discount: Number) -> Vector:
    """The optimal discounted value of each state, not scaled by 1 − discount."""
    require_mdp(mdp)
    return discounting.discounted_values(mdp, read_discount(discount), solve)


def horizon_values(mdp: MDP, horizon: int) -> Vector:
    """V*_T by state: the most that T steps collect."""
    require_mdp(mdp)
    steps = read_horizon(horizon)
    values = Vector(ZERO for _ in mdp.states)
    for done in range(0, steps, _BLOCK):
        values = _steps_earlier(mdp, values, min(_BLOCK, steps - done))
    return values


optimal_value = horizon_values


def _steps_earlier(mdp: MDP, final: Vector, steps: int) -> Vector:
    """Values are proportional to the rewards. Scaled by enough, they stay whole, and no long fraction is reduced."""
    numerators, denominator = final.scaled
    growth = lcm(*(mdp[z].p.total for z in mdp.pairs)) ** steps * lcm(*(mdp[z].r.denominator for z in mdp.pairs))
    scale = denominator * growth
    scaled = MDP.of(mdp.table(lambda z: Kernel(mdp[z].p, MeanOnly(mdp[z].r * scale, "it is scaled"))))
    values = regret.optimal_value(scaled, steps, Vector(Fraction(n * growth) for n in numerators))
    return Vector(to_fraction(to_flint(value) / scale) for value in values)


def optimistic_mean(p: Row, values: Collection[Number], radius: Number) -> Fraction:
    """The largest p′·values with ‖p′ − p‖₁ ≤ radius: the inner step of UCRL2."""
    return optimism.optimistic_mean(*read_ball(p, values, radius))


def kl_optimistic_mean(p: Row, values: Collection[Number], radius: Number) -> Real:
    """The largest p′·values with KL(p, p′) ≤ radius: the inner step of KL-UCRL, and the index of KL-UCB."""
    law, vector, size = read_ball(p, values, radius)
    return vector.highest if spells_infinity(radius) else _kl_index(law, vector, size)


@lru_cache
def _kl_index(p: Distribution[int], values: Vector, radius: Fraction) -> Real:
    """Tied arms get the same object, which is equal to itself. Two equal irrationals could not be compared."""
    return optimism.kl_optimistic_mean(p, values, radius, propose_kl_index, propose_kinf)


def optimistic_gain(mdp: MDP, radii: Number | Collection[Collection[Number]]) -> Vector:
    """By state, the largest gain over the ℓ₁ balls around the transitions: what extended value iteration finds.

    `radii` is one radius for each state and action, or one for all.
    """
    require_mdp(mdp)
    return optimism.optimistic_gain(mdp, read_radii(radii, mdp), solve)


def read_discount(discount: object) -> Fraction:
    if not 0 <= (exact := rational(discount)) < 1:
        raise InvalidNumber(f"a discount is at least 0 and below 1, and {discount} is not")
    return exact


def read_horizon(horizon: object) -> int:
    if (exact := rational(horizon)).denominator != 1 or exact < 0:
        raise InvalidNumber(f"a horizon is a whole number of steps, and {horizon} is not")
    return int(exact)


def read_ball(p: object, values: object, radius: object) -> tuple[Distribution[int], Vector, Fraction]:
    vector = Vector(map(rational, listed(values, "the values")))
    return read_row(p, len(vector)), vector, _radius(radius)


def read_row(p: object, outcomes: int) -> Distribution[int]:
    """A mapping such as `mdp[x, a].p` leaves out the outcomes that have no chance."""
    if isinstance(p, Mapping):
        return distribution([index(y, outcomes, "the outcome") for y in p], p.values())
    chances = listed(p, "p")
    if len(chances) != outcomes:
        raise InvalidModel(f"there are {outcomes} values for {len(chances)} outcomes")
    return distribution(range(outcomes), chances)


def read_radii(radii: object, mdp: MDP) -> Table[Fraction]:
    if isinstance(radii, str) or not isinstance(radii, Collection):
        return mdp.table(lambda _: _radius(radii))
    table = nested(radii, "radii")
    if tuple(map(len, table)) != mdp.shape:
        raise InvalidModel("there must be one radius for each state and action")
    return mdp.table(lambda z: _radius(table[z[0]][z[1]]))


def _radius(radius: object) -> Fraction:
    if spells_infinity(radius):
        return Fraction(2)  # An ℓ₁ ball of this radius holds every law.
    if (exact := rational(radius)) < 0:
        raise InvalidNumber(f"the radius {radius} is negative")
    return exact
