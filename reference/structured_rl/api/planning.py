"""Not in the paper: exact answers for the other solvers of a regret paper, on input as users write it."""

from collections.abc import Collection
from fractions import Fraction

from structured_rl.errors import InvalidModel, InvalidNumber
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.enclosures import Real
from structured_rl.exact.rationals import Number, rational
from structured_rl.reading.rows import distribution
from structured_rl.reading.tables import listed, nested
from structured_rl.search.kl_indices import propose_kl_index
from structured_rl.search.policies import solve
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.beyond import discounting, optimism
from structured_rl.spec.model import MDP, Table
from structured_rl.spec.regret import optimal_value


def discounted_values(mdp: MDP, discount: Number) -> Vector:
    """The optimal discounted value of each state, not scaled by 1 − discount."""
    return discounting.discounted_values(_model(mdp), read_discount(discount), solve)


def horizon_values(mdp: MDP, horizon: int) -> Vector:
    """V*_T by state: the most that T steps collect."""
    return optimal_value(_model(mdp), read_horizon(horizon))


def optimistic_mean(p: Collection[Number], values: Collection[Number], radius: Number) -> Fraction:
    """The largest p′·values with ‖p′ − p‖₁ ≤ radius: the inner step of UCRL2."""
    return optimism.optimistic_mean(*read_ball(p, values, radius))


def kl_optimistic_mean(p: Collection[Number], values: Collection[Number], radius: Number) -> Real:
    """The largest p′·values with KL(p, p′) ≤ radius: the inner step of KL-UCRL, and the index of KL-UCB."""
    return optimism.kl_optimistic_mean(*read_ball(p, values, radius), propose_kl_index, propose_kinf)


def optimistic_gain(mdp: MDP, radii: Number | Collection[Collection[Number]]) -> Vector:
    """By state, the largest gain over the ℓ₁ balls around the transitions: what extended value iteration finds.

    `radii` is one radius for each state and action, or one for all.
    """
    return optimism.optimistic_gain(mdp, read_radii(radii, _model(mdp)), solve)


def read_discount(discount: object) -> Fraction:
    if not 0 <= (exact := rational(discount)) < 1:
        raise InvalidNumber(f"a discount is at least 0 and below 1, and {discount} is not")
    return exact


def read_horizon(horizon: object) -> int:
    if (exact := rational(horizon)).denominator != 1 or exact < 0:
        raise InvalidNumber(f"a horizon is a whole number of steps, and {horizon} is not")
    return int(exact)


def read_ball(p: object, values: object, radius: object) -> tuple[Distribution[int], Vector, Fraction]:
    chances, entries = listed(p, "p"), listed(values, "the values")
    if len(chances) != len(entries):
        raise InvalidModel(f"there are {len(entries)} values for {len(chances)} outcomes")
    return distribution(range(len(chances)), chances), Vector(map(rational, entries)), _radius(radius)


def read_radii(radii: object, mdp: MDP) -> Table[Fraction]:
    if isinstance(radii, str) or not isinstance(radii, Collection):
        return mdp.table(lambda _: _radius(radii))
    table = nested(radii, "radii")
    if tuple(map(len, table)) != mdp.shape:
        raise InvalidModel("there must be one radius for each state and action")
    return mdp.table(lambda z: _radius(table[z[0]][z[1]]))


def _radius(radius: object) -> Fraction:
    if (exact := rational(radius)) < 0:
        raise InvalidNumber(f"the radius {radius} is negative")
    return exact


def _model(mdp: MDP) -> MDP:
    if not isinstance(mdp, MDP):
        raise TypeError(f"this needs an MDP, not a {type(mdp).__name__}; MDP(transitions, rewards) makes one")
    return mdp
