"""Sections 3 and 4: a structure Φ is a set of MDPs. Ours are finite unions of polyhedra in (p, q)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, TypeAlias, runtime_checkable

from structured_rl.exact.distributions import Distribution
from structured_rl.exact.enclosures import Real
from structured_rl.exact.products import sum_of_products
from structured_rl.spec.model import MDP, Pair


@dataclass(frozen=True)
class NextState:
    """The coordinate p(y|z)."""

    z: Pair
    y: int


@dataclass(frozen=True)
class Reward:
    """The coordinate q(value|z)."""

    z: Pair
    value: Fraction


@dataclass(frozen=True)
class Mean:
    """r(z), which is linear in q."""

    z: Pair


Coordinate: TypeAlias = NextState | Reward | Mean


@dataclass(frozen=True)
class Linear:
    """Σ coefficient · coordinate ≤ bound, or = bound."""

    terms: Mapping[Coordinate, Fraction]
    bound: Real
    meaning: str
    equality: bool = False

    def value(self, mdp: MDP) -> Fraction:
        return sum_of_products((factor, coordinate(mdp, name)) for name, factor in self.terms.items())

    def holds(self, mdp: MDP) -> bool:
        return self.value(mdp) == self.bound if self.equality else self.value(mdp) <= self.bound


@dataclass(frozen=True)
class Close:
    """‖p(·|z) − p(·|other)‖₁ ≤ bound, which stands for one linear inequality per choice of signs."""

    z: Pair
    other: Pair
    bound: Real
    meaning: str

    def value(self, mdp: MDP) -> Fraction:
        return mdp[self.z].p.l1_distance(mdp[self.other].p)

    def holds(self, mdp: MDP) -> bool:
        return self.value(mdp) <= self.bound


Constraint: TypeAlias = Linear | Close


@dataclass(frozen=True)
class AnyOf:
    """A union: all the constraints of at least one piece hold."""

    pieces: Sequence[Sequence[Constraint]]
    meaning: str

    def holds(self, mdp: MDP) -> bool:
        return any(all(constraint.holds(mdp) for constraint in piece) for piece in self.pieces)


Condition: TypeAlias = Linear | Close | AnyOf


@runtime_checkable
class Structure(Protocol):
    def conditions(self, mdp: MDP) -> Sequence[Condition]:
        """Φ is the set of models that meet all of these. Only the states, actions and names of `mdp` are used."""


Predicate: TypeAlias = Callable[[Any], bool]
"""Φ as a test on models."""


@dataclass(frozen=True)
class Unstructured:
    """Section 4.1: every MDP."""

    def conditions(self, mdp: MDP) -> Sequence[Condition]:
        return ()


def violation(mdp: MDP, structure: Structure | Predicate | None) -> str | None:
    """The first requirement of Φ that the model breaks, or None if it is in Φ."""
    if structure is None:
        return None
    if isinstance(structure, Structure):
        return next((condition.meaning for condition in structure.conditions(mdp) if not condition.holds(mdp)), None)
    return None if structure(mdp) else "the structure's predicate is true"


def coordinate(mdp: MDP, name: Coordinate) -> Fraction:
    kernel = mdp[name.z]
    if isinstance(name, Mean):
        return kernel.r
    if isinstance(name, NextState):
        return kernel.p[name.y]
    # A reward of which only the mean is known counts as certain.
    return kernel.reward[name.value] if isinstance(kernel.reward, Distribution) else Fraction(name.value == kernel.r)
