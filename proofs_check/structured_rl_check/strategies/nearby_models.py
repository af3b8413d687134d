"""Alternatives ψ to an ergodic φ. They are placed at, just before or just past the point where they confuse."""

from fractions import Fraction
from math import floor
from typing import Literal, TypeAlias

from hypothesis import reject
from hypothesis import strategies as st

from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Distribution, bernoulli
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.divergence import absolutely_continuous
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Mean, NextState, Structure, Unstructured
from structured_rl_check.generator.random_models import between, blend
from structured_rl_check.strategies.laws import HypothesisDraws, reward_laws
from structured_rl_check.strategies.polytopes import Polytope
from structured_rl_check.strategies.structured import convex_piece

_Side: TypeAlias = Literal["before", "at", "past"]
"""Where (Bᵃ_ψ h)(x) stands, compared with g + h(x)."""
_SIDES: list[_Side | None] = [None, "at", "past", "past", "before"]
_FINENESS = 2, 10, 100, 10**4, 10**9
"""The step from the threshold is at most the way that remains, divided by one of these."""


def confusing_models(mdp: MDP, structure: Structure | None = None) -> st.SearchStrategy[MDP]:
    """Members of Δ_Φ(φ). An example is rejected if none is found, as when the set is empty."""
    return _confusing_models(lower_bounds.setting(mdp), structure)


@st.composite
def alternatives(draw: st.DrawFn, mdp: MDP, least: int = 1) -> MDP:
    """Models that differ from φ only at suboptimal pairs: some confusing, some tied, some with other supports.

    At least `least` pairs are drawn afresh, if there are that many.
    """
    return alternative(HypothesisDraws(draw), lower_bounds.setting(mdp), least)


@st.composite
def _confusing_models(draw: st.DrawFn, setting: Setting, structure: Structure | None) -> MDP:
    return confusing_model(HypothesisDraws(draw), setting, structure) or reject()


def confusing_model(draws: HypothesisDraws, setting: Setting, structure: Structure | None) -> MDP | None:
    """A confusing model, or None if none is found. φ need not lie in Φ."""
    phi = setting.model
    targets = [z for z in setting.suboptimal if _can_become_better(setting, z)]
    if not targets:
        return None
    if structure is None or isinstance(structure, Unstructured):
        changes = {z: blend((ONE, phi[z]), (ONE, _any_kernel(draws, phi))) for z in _some_pairs(draws, setting, 0)}
        target = draws.choice(targets)
        changes[target] = _near_threshold(draws, setting, target, "past")
        return phi.changed(changes)
    polytope = Polytope(phi, convex_piece(draws, structure, phi), setting.suboptimal)
    start = phi if all(constraint.holds(phi) for constraint in polytope.constraints) else polytope.keeping_support()
    if start is None or not absolutely_continuous(phi, start):
        return None
    for z in draws.sample(targets, len(targets)):
        expected_bias = {NextState(z, y): setting.bias[y] for y in phi.states}
        far = polytope.farthest_with_little_change(dict([(Mean(z), ONE), *expected_bias.items()]))
        if far and setting.challenges(z, far[z]):
            return between(start, far, _share(draws, setting, z, start[z], far[z], "past"))
    return None


def alternative(draws: HypothesisDraws, setting: Setting, least: int = 1) -> MDP:
    phi = setting.model
    changes = {}
    for z in _some_pairs(draws, setting, least):
        side = draws.choice(_SIDES) if _can_become_better(setting, z) else None
        changes[z] = _near_threshold(draws, setting, z, side) if side else _any_kernel(draws, phi)
    return phi.changed(changes)


def _some_pairs(draws: HypothesisDraws, setting: Setting, least: int) -> list[Pair]:
    pairs = setting.suboptimal
    return draws.sample(pairs, draws.integer(min(least, len(pairs)), len(pairs)))


def _any_kernel(draws: HypothesisDraws, phi: MDP) -> Kernel:
    return draws.kernel(phi.states, reward_laws())


def _can_become_better(setting: Setting, z: Pair) -> bool:
    return 1 + setting.bias.highest > setting.threshold(z)


def _near_threshold(draws: HypothesisDraws, setting: Setting, z: Pair, side: _Side) -> Kernel:
    """A kernel on the way from φ(z) to an alternative, which raises the reward, the transitions or both."""
    own, h = setting.model[z], setting.bias
    best = Kernel(Distribution({h.index(h.highest): 1}), bernoulli(ONE))
    far = draws.choice([best, Kernel(own.p, best.q), Kernel(best.p, own.q), None]) or _any_kernel(draws, setting.model)
    if not setting.challenges(z, far):
        far = best
    share = _share(draws, setting, z, own, far, side)
    return blend((1 - share, own), (share, far))


def _share(draws: HypothesisDraws, setting: Setting, z: Pair, start: Kernel, far: Kernel, side: _Side) -> Fraction:
    """How far to go from `start` toward `far`, to stop on that side of the threshold and short of `far`."""
    level = setting.threshold(z)
    assert isinstance(level, Fraction)
    low, high = start.value(setting.bias), far.value(setting.bias)
    tie = (level - low) / (high - low) if low < level else ZERO
    if side == "at":
        return tie
    grid = draws.choice(_FINENESS) * (floor(1 / (1 - tie)) + 1)
    step = 1 if side == "past" else -1
    return max(ZERO, Fraction(floor(tie * grid) + step, grid))
