"""Linear constraints that the user writes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

from structured_rl.display.numbers import brief_call
from structured_rl.errors import InvalidStructure
from structured_rl.exact.rationals import ONE, ZERO, Number
from structured_rl.reading.floats import as_meant
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Coordinate, Linear, NextState, Reward

Relation = Literal["<=", ">=", "="]


@dataclass(init=False)
class LinearConstraints:
    """Rows (terms, relation, bound). A pair whose q is constrained pays only 0, 1 and the values that are named."""

    rows: list[tuple[Mapping[Coordinate, Fraction], Relation, Fraction]]

    def __init__(self, rows: Iterable[tuple[Mapping[Coordinate, Number], Relation, Number]]) -> None:
        self.rows = []
        for index, (terms, relation, bound) in enumerate(rows):
            if relation not in get_args(Relation):
                raise InvalidStructure(f"constraint {index} has the relation {relation!r}; use <=, >= or =")
            self.rows.append(({_exact(name): as_meant(k) for name, k in terms.items()}, relation, as_meant(bound)))

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        return [*self._written(mdp), *self._alphabets(mdp)]

    def __repr__(self) -> str:
        return brief_call(self, rows=self.rows)

    def _written(self, mdp: MDP) -> Iterator[Linear]:
        for index, (terms, relation, bound) in enumerate(self.rows):
            if not all(_exists(name, mdp) for name in terms):
                raise InvalidStructure(f"constraint {index} names a pair, next state or reward that cannot occur")
            sign = -1 if relation == ">=" else 1
            signed = {name: sign * factor for name, factor in terms.items()}
            yield Linear(signed, sign * bound, f"constraint {index} holds", relation == "=")

    def _alphabets(self, mdp: MDP) -> Iterator[Linear]:
        named = {name for terms, _, _ in self.rows for name in terms if isinstance(name, Reward)}
        for z in sorted({name.z for name in named}):
            values = sorted({ZERO, ONE} | {name.value for name in named if name.z == z})
            meaning = f"{mdp.names.pair(z)} pays only 0, 1 and the values that the constraints name"
            yield Linear({Reward(z, value): ONE for value in values}, ONE, meaning, True)


def _exact(name: Coordinate) -> Coordinate:
    return Reward(name.z, as_meant(name.value)) if isinstance(name, Reward) else name


def _exists(name: Coordinate, mdp: MDP) -> bool:
    x, a = name.z
    if x not in mdp.states or a not in mdp.actions(x):
        return False
    if isinstance(name, NextState):
        return name.y in mdp.states
    return not isinstance(name, Reward) or 0 <= name.value <= 1
