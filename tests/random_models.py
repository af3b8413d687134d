"""Seeded models for tests and benchmarks."""

from fractions import Fraction
from random import Random

import structured_rl as srl
from structured_rl.exact.enclosures import interval
from structured_rl.spec.structure import Mean, NextState, Reward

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


def row(rng, states, support=None, scale=9):
    support = range(states) if support is None else support
    weights = [rng.randint(1, scale) if y in support else 0 for y in range(states)]
    return [Fraction(weight, sum(weights)) for weight in weights]


def dense_tables(states, actions=4, seed=0, scale=100):
    rng = Random(seed)
    transitions = [[row(rng, states, scale=scale) for _ in range(actions)] for _ in range(states)]
    return transitions, [[Fraction(rng.randint(0, 100), 100) for _ in range(actions)] for _ in range(states)]


def sparse_tables(states, actions=4, seed=0):
    """Each pair has 4 or 5 successors, among them the next state of a ring."""
    rng = Random(seed)

    def successors(x):
        support = {(x + 1) % states, *rng.sample(range(states), 4)}
        return dict(zip(sorted(support), row(rng, len(support))))

    transitions = [[successors(x) for _ in range(actions)] for x in range(states)]
    return transitions, [[Fraction(rng.randint(0, 100), 100) for _ in range(actions)] for _ in range(states)]


def awkward_model(seed, most_states=4):
    """Few values and few successors, so that ties, periods and several recurrent classes are the rule."""
    rng = Random(seed)
    states = rng.randint(1, most_states)
    shape = [rng.randint(1, 3) for _ in range(states)]

    def support():
        return rng.sample(range(states), min(states, rng.choice([1, 1, 1, 2, 3])))

    transitions = [[row(rng, states, support(), 2) for _ in range(count)] for count in shape]
    return srl.MDP(transitions, [[rng.choice([0, 0, 1, 1, "1/2"]) for _ in range(count)] for count in shape])


def structured_model(seed):
    """An ergodic model inside a structure. The seed cycles through every kind with every trait."""
    rng, kind, trait = Random(seed), KINDS[seed % len(KINDS)], TRAITS[seed % len(TRAITS)]
    shaped = kind in ("concave", "unimodal", "linear")
    states, actions = rng.randint(1, 3 if shaped else 4), rng.randint(3, 5) if shaped else rng.randint(2, 3)

    def support(x):
        return {(x + 1) % states, rng.randrange(states)} if trait == "zeros" else None

    transitions = [[row(rng, states, support(x)) for _ in range(actions)] for x in range(states)]
    rewards = [[Fraction(rng.randint(trait != "zeros", 19), 20) for _ in range(actions)] for _ in range(states)]
    if shaped:
        return _shaped(rng, kind, trait, transitions, rewards)
    if trait in ("small-gap", "tied"):
        x = rng.randrange(states)
        best = srl.solve(srl.MDP(transitions, rewards)).optimal_actions[x][0]
        other = (best + 1) % actions
        transitions[x][other] = transitions[x][best]
        rewards[x][other] = rewards[x][best] - _closeness(rng, trait)
    elif trait == "plain" and kind != "constraints":
        rewards[0][0] = {"1/4": "1/2", "1/2": "1/4", "1": "1/4"}
    mdp = srl.MDP(transitions, rewards)
    return mdp, _structure(rng, kind, mdp)


def _closeness(rng, trait):
    return Fraction(trait == "small-gap", 10 ** rng.randint(3, 6))


def _shaped(rng, kind, trait, transitions, rewards):
    states, actions = len(rewards), len(rewards[0])
    near = _closeness(rng, trait) if trait in ("small-gap", "tied") else Fraction(1, 20)
    if trait in ("small-gap", "tied"):
        transitions = [[state[0]] * actions for state in transitions]
    if kind == "linear":
        features = [[row(rng, 3) for _ in range(actions)] for _ in range(states)]
        theta, anchors = [Fraction(9, 10), Fraction(9, 10) - near, Fraction(1, 10)], [row(rng, states) for _ in "abc"]
        if trait in ("small-gap", "tied"):
            anchors[1], features[0][:2] = anchors[0], [["1/2", 0, "1/2"], [0, "1/2", "1/2"]]
            features[0][2:] = [[share / 4 for share in f[:2]] + [1 - sum(f[:2]) / 4] for f in features[0][2:]]

        def mix(f, values):
            return sum(Fraction(share) * value for share, value in zip(f, values))

        rewards = [[mix(f, theta) for f in state] for state in features]
        if trait == "zeros":
            return srl.MDP(transitions, rewards), srl.LinearInFeatures(features, "rewards")
        transitions = [[[mix(f, column) for column in zip(*anchors)] for f in state] for state in features]
        return srl.MDP(transitions, rewards), srl.LinearInFeatures(features)
    for x in range(states):
        peak, steep = rng.randrange(actions - 1), Fraction(rng.randint(1, 3), 20)
        top = Fraction(rng.randint(14, 18), 20)
        rewards[x] = [
            top - steep * (peak - a) if a <= peak else top - near - steep * (a - peak - 1) for a in range(actions)
        ]
    return srl.MDP(transitions, rewards), srl.Concave() if kind == "concave" else srl.Unimodal()


def _structure(rng, kind, mdp):
    if kind.startswith("lipschitz"):
        return _lipschitz(rng, kind, mdp)
    if kind == "intersection":
        known = rng.choice([srl.KnownRewards, srl.KnownTransitions, srl.KnownSupport]).of(mdp)
        return srl.Intersection([_lipschitz(rng, "lipschitz", mdp), known])
    if kind == "finite-set":
        return srl.FiniteSet([mdp, *(_rival(rng, mdp) for _ in range(4))])
    if kind == "constraints":
        return srl.LinearConstraints([_constraint(rng, mdp) for _ in range(rng.randint(2, 5))])
    if kind == "unstructured":
        return srl.Unstructured()
    known = {
        "known-rewards": srl.KnownRewards,
        "known-transitions": srl.KnownTransitions,
        "known-support": srl.KnownSupport,
    }
    return known[kind].of(mdp)


def _lipschitz(rng, kind, mdp):
    irrational = kind == "lipschitz-irrational"
    grid = [(i, j) for i in range(4) for j in range(4)] if irrational else range(9)
    places = rng.sample(grid, len(mdp.states)), rng.sample(grid, max(mdp.shape))
    exponents = (
        rng.choice(["1", "1/2", "3/2"] if irrational else ["1"]),
        rng.choice(["1", "1/2"] if irrational else ["1"]),
    )
    least = srl.Lipschitz(*places, 0, 0, *exponents).least_constants(mdp)
    slack = 1 if kind == "lipschitz-boundary" else rng.choice([Fraction(101, 100), Fraction(5, 4)])
    return srl.Lipschitz(*places, *(slack * interval(L, Fraction(1, 1000))[1] for L in least), *exponents)


def _rival(rng, mdp):
    optimal = srl.solve(mdp).optimal_actions
    other = srl.MDP(
        mdp.table(lambda z: row(rng, len(mdp.states))), mdp.table(lambda z: Fraction(rng.randint(10, 19), 20))
    )
    return mdp.changed({(x, a): other[x, a] for x, a in mdp.pairs if a not in optimal[x] and rng.random() < 0.7})


def _constraint(rng, mdp):
    terms, value = {}, 0
    for z in rng.sample(mdp.pairs, 2):
        y, factor = rng.choice(mdp.states), rng.choice([-2, -1, 1, 2])
        name, now = rng.choice(
            [(Mean(z), mdp[z].r), (NextState(z, y), mdp[z].p[y]), (Reward(z, Fraction(1)), mdp[z].q[Fraction(1)])]
        )
        terms[name], value = factor, value + factor * now
    return terms, *rng.choice([("=", value), ("<=", value), (">=", value - Fraction(1, 10))])
