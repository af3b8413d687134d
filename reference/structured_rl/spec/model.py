"""Section 3: the MDP φ = (p, q), and the norm on MDPs."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self, TypeAlias, TypeVar

from structured_rl.errors import InvalidModel
from structured_rl.exact.distributions import is_bernoulli
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import MeanOnly
from structured_rl.spec.kernel import Kernel

Entry = TypeVar("Entry")
Pair: TypeAlias = tuple[int, int]
"""z = (x, a)."""
Table: TypeAlias = tuple[tuple[Entry, ...], ...]
"""One entry per state and action."""
Correspondence: TypeAlias = tuple[tuple[int, ...], ...]
"""Some of each state's actions, in increasing order, such as O(x) or C(x)."""


@dataclass(frozen=True, eq=False)
class MDP:
    """A finite MDP with rational parameters. `mdp[x, a]` is the kernel of a pair. Action sets may differ by state."""

    kernels: Table[Kernel]
    names: Names

    @classmethod
    def of(cls, kernels: Iterable[Iterable[Kernel]], names: Names | None = None) -> Self:
        """The model with these kernels, which are taken as valid."""
        return cls(tuple(map(tuple, kernels)), names or Names())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MDP) and self.kernels == other.kernels

    def __hash__(self) -> int:
        return hash(self.kernels)

    def __getitem__(self, z: Pair) -> Kernel:
        return self.kernels[z[0]][z[1]]

    @property
    def states(self) -> range:
        return range(len(self.kernels))

    def actions(self, x: int) -> range:
        return range(len(self.kernels[x]))

    @property
    def all_actions(self) -> Correspondence:
        return tuple(tuple(self.actions(x)) for x in self.states)

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        return tuple((x, a) for x in self.states for a in self.actions(x))

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of actions of each state."""
        return tuple(map(len, self.kernels))

    def table(self, entry: Callable[[Pair], Entry]) -> Table[Entry]:
        return tuple(tuple(entry((x, a)) for a in self.actions(x)) for x in self.states)

    def changed(self, changes: Mapping[Pair, Kernel]) -> Self:
        """The same model but for the given pairs."""
        return self.of(self.table(lambda z: changes.get(z, self[z])), self.names)

    def restricted(self, allowed: Sequence[Sequence[int]]) -> Self:
        """φ(C): state x keeps the actions C(x), numbered afresh from 0."""
        return self.of([self[x, a] for a in allowed[x]] for x in self.states)

    @cached_property
    def transitions(self) -> Table[tuple[Fraction, ...]]:
        """Dense probabilities by state, action and next state."""
        return self.table(lambda z: tuple(self[z].p[y] for y in self.states))

    @cached_property
    def rewards(self) -> Table[Fraction | Mapping[Fraction, Fraction] | MeanOnly]:
        """As the constructor takes them: the mean where the law is Bernoulli, and otherwise the law."""
        return self.table(lambda z: self[z].r if is_bernoulli(self[z].reward) else self[z].reward)

    @cached_property
    def mean_rewards(self) -> Table[Fraction]:
        return self.table(lambda z: self[z].r)

    @cached_property
    def supports(self) -> Table[Collection[int]]:
        """The possible next states of each pair."""
        return self.table(lambda z: self[z].p.weights)


def distance(phi: MDP, psi: MDP) -> Fraction:
    """‖φ − ψ‖ = max over z of |r_φ(z) − r_ψ(z)| + max_y |p_φ(y|z) − p_ψ(y|z)|."""
    require_same_pairs(phi, psi)
    return max(
        abs(phi[z].r - psi[z].r) + max(abs(phi[z].p[y] - psi[z].p[y]) for y in {*phi[z].p, *psi[z].p})
        for z in phi.pairs
    )


def require_same_pairs(phi: MDP, psi: MDP) -> None:
    if phi.shape != psi.shape:
        raise InvalidModel("the two models differ in their states or actions")
