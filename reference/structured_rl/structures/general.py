"""Linear constraints that the user writes, and intersections of structures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args, overload

from structured_rl.display.numbers import brief_call
from structured_rl.errors import InvalidStructure
from structured_rl.exact.rationals import ONE, ZERO, Number, rational
from structured_rl.reading.floats import as_meant
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Condition, Coordinate, Linear, NextState, Reward, Structure
from structured_rl.structures.shapes import AlongActions

Relation = Literal["<=", ">=", "="]


@dataclass(frozen=True)
class LinearConstraints:
    """Rows (terms, relation, bound). A pair whose q is constrained pays only 0, 1 and the values that are named."""

    rows: Sequence[tuple[Mapping[Coordinate, Number], Relation, Number]]

    def __post_init__(self) -> None:
        rows = []
        for index, (terms, relation, bound) in enumerate(self.rows):
            if relation not in get_args(Relation):
                raise InvalidStructure(f"constraint {index} has the relation {relation!r}; use <=, >= or =")
            rows.append(({_exact(name): as_meant(k) for name, k in terms.items()}, relation, as_meant(bound)))
        vars(self).update(rows=rows)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        return [*self._written(mdp), *self._alphabets(mdp)]

    def __repr__(self) -> str:
        return brief_call(self, rows=self.rows)

    def _written(self, mdp: MDP) -> Iterator[Linear]:
        for index, (terms, relation, bound) in enumerate(self.rows):
            if not all(_exists(name, mdp) for name in terms):
                raise InvalidStructure(f"constraint {index} names a pair, next state or reward that cannot occur")
            sign = -1 if relation == ">=" else 1
            signed = {name: sign * rational(factor) for name, factor in terms.items()}
            yield Linear(signed, sign * rational(bound), f"constraint {index} holds", relation == "=")

    def _alphabets(self, mdp: MDP) -> Iterator[Linear]:
        named = {name for terms, _, _ in self.rows for name in terms if isinstance(name, Reward)}
        for z in sorted({name.z for name in named}):
            values = sorted({ZERO, ONE} | {name.value for name in named if name.z == z})
            meaning = f"{mdp.names.pair(z)} pays only 0, 1 and the values that the constraints name"
            yield Linear({Reward(z, value): ONE for value in values}, ONE, meaning, True)


@dataclass(frozen=True)
class Intersection:
    """The models that lie in every part."""

    parts: Sequence[Structure]

    def __post_init__(self) -> None:
        vars(self).update(parts=tuple(self.parts))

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


def _exact(name: Coordinate) -> Coordinate:
    return Reward(name.z, as_meant(name.value)) if isinstance(name, Reward) else name


def _exists(name: Coordinate, mdp: MDP) -> bool:
    x, a = name.z
    if x not in mdp.states or a not in mdp.actions(x):
        return False
    if isinstance(name, NextState):
        return name.y in mdp.states
    return not isinstance(name, Reward) or 0 <= name.value <= 1
