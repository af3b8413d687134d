"""Intersections of structures, and the parts of any structure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import overload

from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Condition, Structure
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
