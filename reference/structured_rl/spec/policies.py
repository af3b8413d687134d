"""Section 3: the gain and the Cesàro bias of a stationary policy, and the Bellman operators."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import SupportsIndex, TypeAlias

from structured_rl.errors import InvalidPolicy
from structured_rl.exact.distributions import Distribution, Vector, mixture
from structured_rl.exact.rationals import ZERO, Number
from structured_rl.reading.rows import distribution
from structured_rl.spec.chains import Chain, poisson, stationary_distributions
from structured_rl.spec.model import MDP, Table

Policy: TypeAlias = tuple[int, ...]
"""f ∈ Π_D: one action per state."""
StationaryPolicy: TypeAlias = Sequence[SupportsIndex | Collection[Number]]
"""For each state an action, or the probability of each action."""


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
    if len(policy) != len(mdp.states):
        raise InvalidPolicy(f"the policy has {len(policy)} choices for {len(mdp.states)} states")
    steps = [_step(mdp, x, choice) for x, choice in enumerate(policy)]
    rows, rewards = zip(*steps)
    return Chain(rows), Vector(rewards)


def _step(mdp: MDP, x: int, choice: SupportsIndex | Collection[Number]) -> tuple[Distribution[int], Fraction]:
    if isinstance(choice, int | Integral) and int(choice) in mdp.actions(x):
        kernel = mdp[x, int(choice)]
        return kernel.p, kernel.r
    if isinstance(choice, Collection) and not isinstance(choice, str | dict) and len(choice) == len(mdp.actions(x)):
        chances = distribution(mdp.actions(x), choice).items()
        return mixture((f, mdp[x, a].p) for a, f in chances), sum((f * mdp[x, a].r for a, f in chances), ZERO)
    raise InvalidPolicy(f"{choice!r} is no choice among the {len(mdp.actions(x))} actions of state {x}")
