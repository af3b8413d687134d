"""Models together with a structure that contains them."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from hypothesis import reject
from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.exact.distributions import Distribution, bernoulli
from structured_rl.exact.enclosures import Enclosure, Real
from structured_rl.exact.functions import round_up
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.formats.examples.draws import Draws
from structured_rl.spec.connectivity import trap_of_some_policy
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.structure import AnyOf, Constraint, NextState, Structure
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl.structures.shapes import Concave, Unimodal
from structured_rl.structures.tied import Tied
from structured_rl_check.generator.random_models import between, blend, random_model
from structured_rl_check.generator.random_structures import (
    KNOWN_PARTS,
    constraints_around,
    features_around,
    finite_set_around,
    lipschitz_around,
    mixture_around,
    ties_around,
)
from structured_rl_check.strategies.kinds import ergodic_model
from structured_rl_check.strategies.laws import HypothesisDraws, RewardLaws, Size, reward_laws
from structured_rl_check.strategies.polytopes import Polytope

_Point: TypeAlias = tuple[Fraction, ...]
_PLACES = [Fraction(sixteenths, 16) for sixteenths in (0, 16, 15, 1, 14, 8)]
_EXPONENTS = [ONE, Fraction(1, 2), Fraction(2)]
_SLACKS = [ONE, Fraction(3, 2), Fraction(2), Fraction(4)]
_SHAPES: list[Structure] = [Concave(), Unimodal()]


@st.composite
def lipschitz_models(
    draw: st.DrawFn, states: Size = (1, 3), actions: Size = (2, 3), rewards: RewardLaws = None
) -> tuple[MDP, Lipschitz]:
    """An ergodic model in a Lipschitz structure that it fits tightly, or within a factor of 4.

    Points lie on a line or in a plane, often close together, and the exponents are 1, 1/2 or 2.
    """
    draws = HypothesisDraws(draw, rewards)
    rough = ergodic_model(draws, states, draws.size(actions))
    state_points, action_points = _points(draws, len(rough.states)), _points(draws, rough.shape[0])
    near_states, near_actions = _neighbours(state_points), _neighbours(action_points)

    def smoothed(z: Pair) -> Kernel:
        x, a = z
        return blend(*((s * t, rough[y, b]) for y, s in near_states[x].items() for b, t in near_actions[a].items()))

    mdp = srl.MDP.of(rough.table(smoothed))
    return mdp, _fitted(draws, mdp, state_points, action_points)


@st.composite
def crowded_models(draw: st.DrawFn, states: Size = (2, 4), actions: Size = 2) -> tuple[MDP, Lipschitz]:
    """Lipschitz models whose states are nearly alike, so that they share what they learn and S_lip < S is common."""
    draws = HypothesisDraws(draw)
    all_states, all_actions = range(draws.size(states, least=2)), range(draws.size(actions))
    spacing = Fraction(1, draws.choice([100, 10]) * len(all_states))
    ends = [(draws.kernel(all_states), draws.kernel(all_states)) for _ in all_actions]
    anywhere = Kernel(Distribution(dict.fromkeys(all_states, 1)), bernoulli(Fraction(1, 2)))
    places = [x * spacing for x in all_states]
    mdp = srl.MDP.of(
        [blend((1 - place, first), (place, last), (Fraction(1, 4), anywhere)) for first, last in ends]
        for place in places
    )
    return mdp, _fitted(draws, mdp, [(place,) for place in places], [(Fraction(a),) for a in all_actions])


@st.composite
def structured_models(draw: st.DrawFn, states: Size = (1, 2), actions: Size = (2, 3)) -> tuple[MDP, Structure]:
    """An ergodic model in a structure of any kind."""
    draws = HypothesisDraws(draw)
    kind = draws.choice(["around", "around", "lipschitz", "shape", "tied"])
    if kind == "lipschitz":
        return draw(lipschitz_models(states, actions))
    mdp = ergodic_model(draws, states, actions)
    if kind == "around":
        return mdp, draw(structures_around(mdp))
    structure = draws.choice(_SHAPES) if kind == "shape" else _ties(draws, mdp)
    return draw(models_inside(structure, mdp)), structure


@st.composite
def structures_around(draw: st.DrawFn, mdp: MDP) -> Structure:
    """Structures that contain the model: a known part, a finite set, features, a mixture, ties or constraints."""
    draws = HypothesisDraws(draw, reward_laws())
    kind = draws.choice(["known", "finite", "features", "mixture", "tied", "constraints"])
    if kind == "known":
        return draws.choice(list(KNOWN_PARTS.values()))(mdp)
    if kind == "finite":
        return finite_set_around(draws, mdp, draws.kernel)
    if kind == "features":
        return features_around(draws, mdp)
    if kind == "mixture":
        return mixture_around(draws, mdp, draws.kernel)
    if kind == "tied":
        return ties_around(draws, mdp)
    return constraints_around(draws, mdp)


@st.composite
def models_inside(draw: st.DrawFn, structure: Structure, like: MDP, ergodic: bool = True) -> MDP:
    """Models of any structure, with the states and actions of `like`: the nearest to a random model, or two mixed."""
    draws = HypothesisDraws(draw)
    polytope = Polytope(like, convex_piece(draws, structure, like), like.pairs)

    def member() -> MDP:
        wanted = srl.MDP.of(random_model(like.shape, draws.kernel).kernels, like.names)
        return replace(polytope, base=wanted).nearest() or reject()

    mdp = member()
    if draws.choice([False, True]):
        mdp = between(mdp, member(), Fraction(1, 2))
    while ergodic and (trap := trap_of_some_policy(mdp)):
        exits = [NextState((x, trap.policy[x]), y) for x in trap.states for y in mdp.states if y not in trap.states]
        leaky = polytope.farthest(dict.fromkeys(exits, ONE))
        if leaky is None or not any(leaky[way.z].p[way.y] for way in exits):
            reject()
        mdp = between(mdp, leaky, Fraction(1, 2))
    return mdp


def convex_piece(draws: Draws, structure: Structure, mdp: MDP) -> list[Constraint]:
    """The constraints of a structure, with one piece chosen from each union."""
    constraints: list[Constraint] = []
    for condition in structure.conditions(mdp):
        constraints += draws.choice(condition.pieces) if isinstance(condition, AnyOf) else [condition]
    return constraints


def _ties(draws: Draws, like: MDP) -> Tied:
    """One class of up to three pairs, each with its own order of the states."""
    pairs = draws.sample(like.pairs, min(draws.integer(2, 3), len(like.pairs)))
    return Tied([{z: draws.sample(like.states, len(like.states)) for z in pairs}])


def _fitted(draws: Draws, mdp: MDP, states: Sequence[_Point], actions: Sequence[_Point]) -> Lipschitz:
    def above(least: Real) -> Fraction:
        tight = round_up(least, 6) if isinstance(least, Enclosure) else least
        positive = tight or Fraction(1, 8)  # The paper needs L > 0.
        return positive * draws.choice(_SLACKS)

    exponents = draws.choice(_EXPONENTS), draws.choice(_EXPONENTS)
    return lipschitz_around(mdp, states, actions, above, exponents)


def _points(draws: Draws, count: int) -> list[_Point]:
    further = [Fraction(2 + extra) for extra in range(count - len(_PLACES))]
    line = draws.sample(_PLACES + further, count)
    if count > 1 and draws.choice([False, True]):
        return [(place, draws.choice([ZERO, Fraction(1, 16)])) for place in line]
    return [(place,) for place in line]


def _neighbours(points: Sequence[_Point]) -> list[dict[int, Fraction]]:
    """For each point, those within 1/2 of it, each with a nearness that falls from 1 to 0."""

    def nearness(point: _Point, other: _Point) -> Fraction:
        return 1 - 2 * max(abs(s - t) for s, t in zip(point, other))

    return [{i: near for i, other in enumerate(points) if (near := nearness(point, other)) > 0} for point in points]
