"""Exploration rates η."""

from collections.abc import Sequence
from fractions import Fraction

from hypothesis import strategies as st

from structured_rl.api import lower_bounds
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.bases import propose_basis
from structured_rl.spec.covering import Covering, Rates, allocate
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.relaxations import covering_set, sharp_weight
from structured_rl.spec.structure import Structure
from structured_rl.structures.intersection import lipschitz_part, placed_on

RATE_BITS = 24
"""Irrational weights are rounded down to this many bits, which keeps η in its set and short enough to read."""


@st.composite
def feasible_rates(draw: st.DrawFn, mdp: MDP, structure: Structure | None = None) -> Rates:
    """Members of F_Φ(φ): vertices of the sharp covering set, with some rates raised, even to ∞."""
    setting = lower_bounds.setting(mdp)
    sharp_set = covering_set(setting, sharp_weight, lipschitz_part(placed_on(mdp, structure)))
    vertex = draw(vertices(sharp_set, setting.suboptimal))
    extras = [ZERO, ZERO, ONE, INFINITY]
    return {z: draw(st.sampled_from(extras)) + vertex.get(z, ZERO) for z in mdp.pairs}  # type: ignore[operator]


@st.composite
def vertices(draw: st.DrawFn, covering: Covering, pairs: Sequence[Pair]) -> Rates:
    """Vertices of a non-empty covering set: the cheapest rates under prices that span five orders of magnitude."""
    prices = {z: Fraction(2 ** draw(st.integers(0, 16))) for z in pairs}
    return allocate(prices, covering, propose_basis, RATE_BITS).rates
