"""Definitions of Section 3 taken literally, by listing every policy. Exponential, and so only for small models.

They share only the evaluation of one policy with the algorithms that they check.
"""

from collections.abc import Iterator
from itertools import product

from structured_rl.exact.distributions import Vector
from structured_rl.exact.graphs import reachable
from structured_rl.spec.model import MDP
from structured_rl.spec.policies import Policy, evaluate


def all_policies(mdp: MDP) -> Iterator[Policy]:
    """Π_D."""
    return product(*map(mdp.actions, mdp.states))


def optimal_gain(mdp: MDP) -> Vector:
    """g*(x) = max over f of g^f(x)."""
    return Vector(map(max, zip(*(evaluate(mdp, f).gain for f in all_policies(mdp)))))


def optimal_policies(mdp: MDP) -> frozenset[Policy]:
    """Π* = {f : g^f(x) = g*(x) for every x}."""
    gains = {f: evaluate(mdp, f).gain for f in all_policies(mdp)}
    best = tuple(map(max, zip(*gains.values())))
    return frozenset(f for f, gain in gains.items() if gain == best)


def optimal_bias(mdp: MDP) -> Vector:
    """h*: the largest Cesàro bias among Π*, shifted so that its least entry is 0."""
    largest = Vector(map(max, zip(*(evaluate(mdp, f).bias for f in optimal_policies(mdp)))))
    return Vector(value - largest.lowest for value in largest)


def is_ergodic(mdp: MDP) -> bool:
    """Under every policy, every state reaches every state."""
    return all(len(_reached(mdp, f, x)) == len(mdp.states) for f in all_policies(mdp) for x in mdp.states)


def is_communicating(mdp: MDP) -> bool:
    """Each pair of states is connected by some policy."""
    return all(any(y in _reached(mdp, f, x) for f in all_policies(mdp)) for x in mdp.states for y in mdp.states)


def _reached(mdp: MDP, f: Policy, start: int) -> set[int]:
    return reachable({x: mdp[x, a].p for x, a in enumerate(f)}, start)
