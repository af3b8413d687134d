"""Random structures that contain a given model."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, TypeAlias

from structured_rl.exact.enclosures import Real
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO, Number
from structured_rl.formats.examples.draws import Draws
from structured_rl.search.policies import solve
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.structure import Coordinate, Mean, NextState, Reward, Structure, coordinate
from structured_rl.structures.constraints import LinearConstraints
from structured_rl.structures.known import FiniteSet, KnownRewards, KnownSupport, KnownTransitions
from structured_rl.structures.linear import LinearInFeatures, LinearMixture
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl.structures.tied import Tied
from structured_rl_check.generator.random_models import KernelDraw, between

Places: TypeAlias = Sequence[Number | Sequence[Number]]
_Relation: TypeAlias = Literal["<=", "=", ">="]
_RELATIONS: list[tuple[_Relation, Fraction]] = [("<=", ZERO), ("=", ZERO), (">=", Fraction(1, 10))]

KNOWN_PARTS: Mapping[str, Callable[[MDP], Structure]] = {
    "known-transitions": KnownTransitions.of,
    "known-rewards": KnownRewards.of,
    "known-support": KnownSupport.of,
}


def lipschitz_around(
    mdp: MDP, states: Places, actions: Places, above: Callable[[Real], Fraction], exponents: Sequence[Number] = (1, 1)
) -> Lipschitz:
    """L and L′ are `above` the least constants that fit. No two states, and no two actions, may share a place."""
    alpha, alpha_prime = exponents
    L, L_prime = Lipschitz(states, actions, 0, 0, alpha, alpha_prime).least_constants(mdp)
    assert L is not INFINITY and L_prime is not INFINITY
    return Lipschitz(states, actions, above(L), above(L_prime), alpha, alpha_prime)


def finite_set_around(draws: Draws, mdp: MDP, draw: KernelDraw) -> Structure:
    """The model and up to four others, which keep its supports. They change most suboptimal pairs, and few others."""
    optimal = solve(mdp).optimal_actions

    def changes(z: Pair) -> bool:
        tenths = 1 if z[1] in optimal[z[0]] else 7
        return draws.integer(1, 10) > 10 - tenths

    def other() -> MDP:
        far = mdp.changed({z: draw(mdp.states) for z in mdp.pairs if changes(z)})
        return between(mdp, far, Fraction(3, 4))

    return FiniteSet([mdp, *(other() for _ in range(draws.integer(1, 4)))])


def features_around(draws: Draws, mdp: MDP) -> Structure:
    """Mean rewards that are linear in three features: the model's own means, and two random ones."""

    def features(z: Pair) -> list[Fraction]:
        return [mdp[z].r, Fraction(draws.integer(0, 10), 10), Fraction(draws.integer(0, 10), 10)]

    return LinearInFeatures(mdp.table(features), "rewards")


def mixture_around(draws: Draws, mdp: MDP, draw: KernelDraw) -> Structure:
    """The model's transitions and a random table. Some pairs have the same row in both."""
    other = mdp.table(lambda z: draws.choice([mdp[z], draw(mdp.states), draw(mdp.states)]).p)
    return LinearMixture([mdp.transitions, other])


def ties_around(draws: Draws, mdp: MDP) -> Structure:
    """Ties the pairs whose chances are equal up to their order. A class of one pair may still have a known support."""
    everywhere = draws.choice([True, False])
    classes: dict[object, dict[Pair, list[int]]] = defaultdict(dict)
    for z in mdp.pairs:
        order = sorted(mdp.states if everywhere else mdp[z].p, key=mdp[z].p.__getitem__)
        classes[tuple(mdp[z].p[y] for y in order)][z] = order
    alike = all(len({mdp[z].r for z in tied}) == 1 for tied in classes.values())
    return Tied(list(classes.values()), "both" if alike else "transitions")


def constraints_around(draws: Draws, mdp: MDP) -> Structure:
    """Up to five linear constraints on a few means and probabilities. Many of them are tight at the model."""

    def term(z: Pair) -> Coordinate:
        names: list[Coordinate] = [Mean(z), NextState(z, draws.choice(mdp.states)), Reward(z, ONE)]
        return draws.choice(names)

    def constraint() -> tuple[Mapping[Coordinate, Number], _Relation, Fraction]:
        pairs = draws.sample(mdp.pairs, min(draws.integer(2, 3), len(mdp.pairs)))
        terms = {term(z): draws.choice([1, -1, 2, -2]) for z in pairs}
        value = sum((factor * coordinate(mdp, name) for name, factor in terms.items()), ZERO)
        relation, room = draws.choice(_RELATIONS)
        return terms, relation, value - room

    return LinearConstraints([constraint() for _ in range(draws.integer(1, 5))])
