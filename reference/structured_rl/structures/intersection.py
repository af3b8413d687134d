"""Intersections of structures, and the parts of any structure."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import overload

from structured_rl.spec.lipschitz import L2
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Condition, Linear, Structure
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl.structures.shapes import AlongActions


@dataclass(init=False, unsafe_hash=True)
class Intersection:
    """The models that lie in every part."""

    parts: tuple[Structure, ...]

    def __init__(self, parts: Iterable[Structure]) -> None:
        self.parts = tuple(parts)

    def conditions(self, mdp: MDP) -> Sequence[Condition]:
        return [condition for part in self.parts for condition in part.conditions(mdp)]

    def __repr__(self) -> str:
        return f"Intersection(parts={list(self.parts)})"


@overload
def placed_on(mdp: MDP, structure: Structure) -> Structure: ...
@overload
def placed_on(mdp: MDP, structure: None) -> None: ...
def placed_on(mdp: MDP, structure: Structure | None) -> Structure | None:
    """The structure, told by the model's names which action is which. It then needs no names, as in a learner."""
    if isinstance(structure, Intersection):
        return Intersection([placed_on(mdp, part) for part in structure.parts])
    return structure.on(mdp) if isinstance(structure, Lipschitz | AlongActions) else structure


def parts_of(structure: Structure | None) -> list[Structure]:
    """The structure itself, or everything that it intersects."""
    if isinstance(structure, Intersection):
        return [inner for part in structure.parts for inner in parts_of(part)]
    return [] if structure is None else [structure]


def lipschitz_part(structure: Structure | None) -> Lipschitz | None:
    """Theorem 3 holds for any Φ inside a Lipschitz structure, since a smaller Φ only enlarges F_Φ."""
    return next((part for part in parts_of(structure) if isinstance(part, Lipschitz)), None)


@dataclass(frozen=True)
class DistantRewards:
    """(L2) at the distances c ≥ 1 that `Lipschitz` omits. Only a left-out state, which may pay any number, needs it."""

    structure: Structure | None
    left_out: frozenset[int]

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        parts = parts_of(placed_on(mdp, self.structure)) if self.left_out else []
        return [row for part in parts if isinstance(part, Lipschitz) for row in self._omitted_by(part, mdp)]

    def _omitted_by(self, lipschitz: Lipschitz, mdp: MDP) -> Iterator[Linear]:
        for z, other in lipschitz.links(mdp):
            if self.left_out & {z[0], other[0]} and (c := lipschitz.c(z, other)) >= 1:
                yield from L2(z, other, c, mdp)
