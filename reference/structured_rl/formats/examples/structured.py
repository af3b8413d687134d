"""One small example of each kind of structure."""

from fractions import Fraction

from structured_rl.formats.examples.classic import bandit, river_swim, two_cluster
from structured_rl.formats.examples.communicating import queue
from structured_rl.mdp import MDP
from structured_rl.spec.structure import Mean, NextState, Structure, Unstructured
from structured_rl.structures.constraints import LinearConstraints
from structured_rl.structures.intersection import Intersection
from structured_rl.structures.known import FiniteSet, KnownRewards, KnownSupport, KnownTransitions
from structured_rl.structures.linear import LinearInFeatures, LinearMixture
from structured_rl.structures.shapes import Concave, Unimodal
from structured_rl.structures.tied import Tied

_HILL = ("1/5", "1/2", "7/10", "3/5", "3/10")


def unstructured() -> tuple[MDP, Structure]:
    return two_cluster()[0], Unstructured()


def known_rewards() -> tuple[MDP, Structure]:
    mdp, _ = two_cluster()
    return mdp, KnownRewards.of(mdp)


def known_transitions() -> tuple[MDP, Structure]:
    mdp, _ = two_cluster()
    return mdp, KnownTransitions.of(mdp)


def known_support() -> tuple[MDP, Structure]:
    """A ring of four states. Each action stays or advances, with different odds."""
    odds = [("1/2", "1/2"), ("4/5", "1/5")]
    rows = [[{x: stay, (x + 1) % 4: advance} for stay, advance in odds] for x in range(4)]
    mdp = MDP(rows, [["1/5", "1/10"], ["1/5", "1/10"], ["1/5", "1/10"], ["1/2", "9/10"]])
    return mdp, KnownSupport.of(mdp)


def linear() -> tuple[MDP, Structure]:
    """A bandit whose means are θ·f, for θ = (1/2, 1/5, 1/10)."""
    features = [(1, 1, 0), (1, 0, 1), (0, 1, 1), (1, 0, 0), (0, 2, 1)]
    means = [Fraction(5 * i + 2 * j + k, 10) for i, j, k in features]
    return bandit(means), LinearInFeatures([features], "rewards")


def linear_mixture(states: int = 5) -> tuple[MDP, Structure]:
    """The queue with unknown rates: a step is an arrival or a service."""
    mdp = queue(states)
    arrival = [[{jobs: 1}, {min(jobs + 1, states - 1): 1}] for jobs in mdp.states]
    service = [[{max(jobs - 1, 0): 1}] * 2 for jobs in mdp.states]
    return mdp, LinearMixture([arrival, service])


def tied(states: int = 6) -> tuple[MDP, Structure]:
    """RiverSwim in which each action has one law for all the inner states, and the two ends have laws of their own."""
    mdp = river_swim(states)

    def neighbours(x: int) -> list[int]:
        return [y for y in (x - 1, x, x + 1) if y in mdp.states]

    groups = [0], mdp.states[1:-1], [states - 1]
    return mdp, Tied([{(x, a): neighbours(x) for x in group} for group in groups if group for a in (0, 1)])


def finite_set() -> tuple[MDP, Structure]:
    models = [bandit(means) for means in (["1/2", "3/10", "1/5"], ["1/2", "7/10", "2/5"], ["1/2", "2/5", "4/5"])]
    return models[0], FiniteSet(models)


def linear_constraints() -> tuple[MDP, Structure]:
    """In two-cluster:2, staying pays the same in both states, and leaves state 1 at most 3 times in 10."""
    return two_cluster(2)[0], LinearConstraints(
        [({Mean((0, 0)): 1, Mean((1, 0)): -1}, "=", 0), ({NextState((1, 0), 0): 1}, "<=", "3/10")]
    )


def concave() -> tuple[MDP, Structure]:
    return bandit(_HILL), Concave()


def unimodal() -> tuple[MDP, Structure]:
    return bandit(_HILL), Unimodal()


def intersection() -> tuple[MDP, Structure]:
    mdp, lipschitz = two_cluster()
    return mdp, Intersection([lipschitz, KnownRewards.of(mdp)])
