"""Section 3: the gain and the Cesàro bias of a stationary policy, and the Bellman operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from structured_rl.exact.distributions import Distribution, Vector, mixture
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.chains import Chain, poisson, stationary_distributions
from structured_rl.spec.model import MDP, Table

Policy: TypeAlias = tuple[int, ...]
"""f ∈ Π_D: one action per state."""
StationaryPolicy: TypeAlias = Sequence[int | Distribution[int]]
"""For each state an action, or a law on its actions."""


@dataclass(frozen=True)
class Evaluation:
    """A policy's chain P and rewards r, with its gain g^f = lim V^f_T / T and its bias h^f = C-lim (V^f_T − T g^f).

    These limits are the unique g and h of three linear equations. The second is the paper's evaluation equation.

    (I − P)g = 0,    g + (I − P)h = r,    h + (I − P)w = 0 for some w.
    """

    chain: Chain
    rewards: Vector
    gain: Vector
    relative_values: Vector
    """Solves the second equation, and differs from h by a constant on each recurrent class."""

    @cached_property
    def bias(self) -> Vector:
        return cesaro(self.chain, self.relative_values)[0]

    @cached_property
    def stationary_distributions(self) -> tuple[Vector, ...]:
        return stationary_distributions(self.chain)


def evaluate(mdp: MDP, policy: StationaryPolicy) -> Evaluation:
    chain, rewards = follow(mdp, policy)
    return Evaluation(chain, rewards, *poisson(chain, rewards))


def cesaro(chain: Chain, values: Vector) -> tuple[Vector, Vector]:
    """h = values − (their long-run average under P), and a w with h + (I − P)w = 0."""
    minus_average, w = poisson(chain, Vector(-value for value in values))
    return Vector(value + shift for value, shift in zip(values, minus_average)), w


def bellman(mdp: MDP, h: Vector) -> Table[Fraction]:
    """(Bᵃh)(x) = r(x, a) + Σ p(y|x, a) h(y), for every x and a."""
    return tuple([tuple([kernel.value(h) for kernel in row]) for row in mdp.kernels])


def optimal_bellman(mdp: MDP, h: Vector) -> Vector:
    """(B*h)(x) = max_a (Bᵃh)(x). The optimality equation is g* + h*(x) = (B*h*)(x)."""
    return Vector(map(max, bellman(mdp, h)))


def follow(mdp: MDP, policy: StationaryPolicy) -> tuple[Chain, Vector]:
    """The chain and the mean rewards that a policy induces."""
    rows, rewards = zip(*(_step(mdp, x, choice) for x, choice in enumerate(policy)))
    return Chain(rows), Vector(rewards)


def _step(mdp: MDP, x: int, choice: int | Distribution[int]) -> tuple[Distribution[int], Fraction]:
    if not isinstance(choice, Distribution):
        return mdp[x, choice].p, mdp[x, choice].r
    p = mixture((chance, mdp[x, a].p) for a, chance in choice.items())
    r = sum((chance * mdp[x, a].r for a, chance in choice.items()), ZERO)
    return p, r
