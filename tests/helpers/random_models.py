"""Seeded models for tests and benchmarks, from the shared generator."""

from fractions import Fraction
from random import Random

import structured_rl as srl
from structured_rl.exact.distributions import Distribution
from structured_rl.exact.enclosures import interval
from structured_rl.formats.examples.draws import Draws
from structured_rl.spec.kernel import Kernel
from structured_rl_check.generator.random_models import kernel_with_mean, random_model
from structured_rl_check.generator.random_structures import (
    KNOWN_PARTS,
    constraints_around,
    finite_set_around,
    lipschitz_around,
)

KINDS = [
    "lipschitz",
    "lipschitz-irrational",
    "lipschitz-boundary",
    "known-rewards",
    "known-transitions",
    "known-support",
    "linear",
    "finite-set",
    "constraints",
    "concave",
    "unimodal",
    "intersection",
    "unstructured",
]
TRAITS = ["plain", "small-gap", "zeros", "tied"]


class LongDraws(Draws):
    """Its integers may have more digits than a float holds."""

    def __init__(self, rng):
        self.integer = rng.randint


def row(rng, states, support=None, scale=9):
    """Dense probabilities, positive on the support."""
    p = LongDraws(rng).weighted_row(range(states) if support is None else sorted(support), scale)
    return [p[y] for y in range(states)]


def dense_tables(states, actions=4, seed=0, scale=100):
    rng = Random(seed)
    transitions = [[row(rng, states, scale=scale) for _ in range(actions)] for _ in range(states)]
    return transitions, _percentages(rng, states, actions)


def sparse_tables(states, actions=4, seed=0):
    """Each pair has 4 or 5 successors, among them the next state of a ring."""
    rng = Random(seed)

    def successors(x):
        support = {(x + 1) % states, *rng.sample(range(states), 4)}
        return dict(zip(sorted(support), row(rng, len(support))))

    transitions = [[successors(x) for _ in range(actions)] for x in range(states)]
    return transitions, _percentages(rng, states, actions)


def awkward_model(seed, most_states=4):
    """Few values and few successors, so that ties, periods and several recurrent classes are the rule."""
    draws = Draws(seed)

    def kernel(states):
        support = draws.sample(states, min(len(states), draws.choice([1, 1, 1, 2, 3])))
        return kernel_with_mean(draws.weighted_row(support, 2), Fraction(draws.choice([0, 0, 2, 2, 1]), 2))

    return random_model([draws.integer(1, 3) for _ in range(draws.integer(1, most_states))], kernel)


def structured_model(seed):
    """An ergodic model inside a structure. The seed cycles through every kind with every trait."""
    draws, kind, trait = Draws(seed), KINDS[seed % len(KINDS)], TRAITS[seed % len(TRAITS)]
    if kind == "linear":
        return _linear_model(draws, trait)
    if kind in ("concave", "unimodal"):
        return _peaked_model(draws, trait), srl.Concave() if kind == "concave" else srl.Unimodal()
    mdp = _ergodic_model(draws, trait, draws.integer(1, 4), draws.integer(2, 3))
    if trait in ("small-gap", "tied"):
        x = draws.choice(mdp.states)
        best = srl.solve(mdp).optimal_actions[x][0]
        copy = kernel_with_mean(mdp[x, best].p, mdp[x, best].r - _gap(draws, trait))
        mdp = mdp.changed({(x, (best + 1) % mdp.shape[x]): copy})
    elif trait == "plain" and kind != "constraints":
        three_values = Distribution({Fraction(1, 4): 2, Fraction(1, 2): 1, Fraction(1): 1})
        mdp = mdp.changed({(0, 0): Kernel(mdp[0, 0].p, three_values)})
    return mdp, _structure(draws, kind, mdp)


def _percentages(rng, states, actions):
    return [[Fraction(rng.randint(0, 100), 100) for _ in range(actions)] for _ in range(states)]


def _kernel(draws, least_twentieths):
    return lambda among: kernel_with_mean(
        draws.weighted_row(among, 9), Fraction(draws.integer(least_twentieths, 19), 20)
    )


def _ergodic_model(draws, trait, states, actions):
    """With the trait "zeros", rows are sparse and a mean may be 0."""
    if trait == "zeros":
        return random_model(
            [actions] * states, _kernel(draws, 0), lambda z: sorted({(z[0] + 1) % states, draws.choice(range(states))})
        )
    return random_model([actions] * states, _kernel(draws, 1))


def _gap(draws, trait):
    if trait == "small-gap":
        return Fraction(1, 10 ** draws.integer(3, 6))
    return Fraction(0) if trait == "tied" else Fraction(1, 20)


def _shaped_transitions(draws, trait):
    """For a small gap or a tie, the actions of a state share one row, so that the rewards alone set the gaps."""
    mdp = _ergodic_model(draws, trait, draws.integer(1, 3), draws.integer(3, 5))
    if trait in ("small-gap", "tied"):
        return [[rows[0]] * len(rows) for rows in mdp.transitions]
    return mdp.transitions


def _peaked_model(draws, trait):
    transitions, gap = _shaped_transitions(draws, trait), _gap(draws, trait)

    def means(actions):
        peak, slope = draws.integer(0, actions - 2), Fraction(draws.integer(1, 3), 20)
        top = Fraction(draws.integer(14, 18), 20)
        return [top - slope * (peak - a) if a <= peak else top - gap - slope * (a - peak - 1) for a in range(actions)]

    return srl.MDP(transitions, [means(len(rows)) for rows in transitions])


def _linear_model(draws, trait):
    transitions, gap = _shaped_transitions(draws, trait), _gap(draws, trait)

    def shares(count):
        return list(draws.weighted_row(range(count), 9).values())

    def mix(f, values):
        return sum(Fraction(share) * value for share, value in zip(f, values))

    features = [[shares(3) for _ in rows] for rows in transitions]
    theta = [Fraction(9, 10), Fraction(9, 10) - gap, Fraction(1, 10)]
    anchors = [shares(len(transitions)) for _ in theta]
    if trait in ("small-gap", "tied"):
        anchors[1] = anchors[0]
        features[0][:2] = ["1/2", 0, "1/2"], [0, "1/2", "1/2"]
        features[0][2:] = [[f[0] / 4, f[1] / 4, 1 - (f[0] + f[1]) / 4] for f in features[0][2:]]
    rewards = [[mix(f, theta) for f in state] for state in features]
    if trait == "zeros":
        return srl.MDP(transitions, rewards), srl.LinearInFeatures(features, "rewards")
    transitions = [[[mix(f, column) for column in zip(*anchors)] for f in state] for state in features]
    return srl.MDP(transitions, rewards), srl.LinearInFeatures(features)


def _structure(draws, kind, mdp):
    if kind.startswith("lipschitz"):
        return _lipschitz(draws, kind, mdp)
    if kind == "intersection":
        known = draws.choice(list(KNOWN_PARTS.values()))
        return srl.Intersection([_lipschitz(draws, "lipschitz", mdp), known(mdp)])
    if kind == "finite-set":
        return finite_set_around(draws, mdp, _kernel(draws, 14))
    if kind == "constraints":
        return constraints_around(draws, mdp)
    return srl.Unstructured() if kind == "unstructured" else KNOWN_PARTS[kind](mdp)


def _lipschitz(draws, kind, mdp):
    grid, exponents = range(9), (1, 1)
    if kind == "lipschitz-irrational":
        grid = [(i, j) for i in range(4) for j in range(4)]
        exponents = draws.choice(["1", "1/2", "3/2"]), draws.choice(["1", "1/2"])
    states, actions = draws.sample(grid, len(mdp.states)), draws.sample(grid, max(mdp.shape))
    slack = 1 if kind == "lipschitz-boundary" else draws.choice([Fraction(101, 100), Fraction(5, 4)])
    return lipschitz_around(mdp, states, actions, lambda L: slack * interval(L, Fraction(1, 1000))[1], exponents)
