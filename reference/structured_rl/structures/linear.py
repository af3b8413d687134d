"""Models that are linear in unknown parameters. The conditions name no parameter, only the relations that remain."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias, TypeVar, cast, get_args

from structured_rl.display.numbers import brief_call
from structured_rl.errors import InputError, InvalidStructure
from structured_rl.exact.linear_systems import echelon_form
from structured_rl.exact.rationals import ONE, ZERO, Number
from structured_rl.reading.floats import as_meant
from structured_rl.reading.tables import Transitions, index, listed, nested
from structured_rl.spec.model import MDP, Table
from structured_rl.spec.structure import Coordinate, Linear, Mean, NextState
from structured_rl.structures.known import leads_only_to, require_shape

Part: TypeAlias = Literal["rewards", "transitions", "both"]
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(init=False, unsafe_hash=True)
class LinearInFeatures:
    """r(z) = θ·f(z) for some θ, and p(y|z) = μ(y)·f(z) for some μ(y). `applies_to` can keep just one of the two."""

    features: Table[tuple[Fraction, ...]]
    applies_to: Part

    def __init__(self, features: Collection[Collection[Collection[Number]]], applies_to: Part = "both") -> None:
        self.features = tuple(
            tuple(tuple(map(as_meant, listed(vector, "a feature vector"))) for vector in state)
            for state in nested(features, "features")
        )
        if len({len(vector) for state in self.features for vector in state}) != 1:
            raise InvalidStructure("every pair needs the same number of features")
        self.applies_to = read_part(applies_to)

    def __repr__(self) -> str:
        return brief_call(self, features=self.features, applies_to=self.applies_to)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        require_shape(self.features, mdp, "the features")
        constraints = []
        for z, relation in _relations({(x, a): self.features[x][a] for x, a in mdp.pairs}).items():
            meaning = f"{mdp.names.pair(z)} is the same combination of earlier pairs as its features are"
            if self.applies_to != "transitions":
                constraints.append(Linear({Mean(w): k for w, k in relation.items()}, ZERO, meaning, True))
            if self.applies_to != "rewards":
                for y in mdp.states:
                    constraints.append(Linear({NextState(w, y): k for w, k in relation.items()}, ZERO, meaning, True))
        return constraints


@dataclass(init=False)
class LinearMixture:
    """p = Σ θₖ Pₖ for some real θ. Each Pₖ is laid out as a model's transitions, but its rows need not sum to 1."""

    bases: tuple[Table[Mapping[int, Fraction]], ...]

    def __init__(self, bases: Collection[Transitions]) -> None:
        self.bases = tuple(_read_basis(basis, k) for k, basis in enumerate(listed(bases, "the bases")))
        if not self.bases:
            raise InvalidStructure("a mixture needs at least one basis")

    def __repr__(self) -> str:
        return brief_call(self, bases=self.bases)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        for k, basis in enumerate(self.bases):
            require_shape(basis, mdp, f"basis {k}")
        constraints = []
        entries: dict[NextState, list[Fraction]] = {}
        for x, a in mdp.pairs:
            rows = [basis[x][a] for basis in self.bases]
            successors = sorted(set().union(*rows))
            constraints.append(leads_only_to(successors, (x, a), mdp, "states that some basis leads it to"))
            entries |= {NextState((x, a), y): [row.get(y, ZERO) for row in rows] for y in successors}
        for name, relation in _relations(entries).items():
            meaning = f"{mdp.names.pair(name.z)} mixes the bases with the same weights as the pairs before it"
            constraints.append(Linear(cast(Mapping[Coordinate, Fraction], relation), ZERO, meaning, True))
        return constraints


def read_part(part: object) -> Part:
    if part not in get_args(Part):
        raise InvalidStructure(f"the structure applies to rewards, transitions or both, not to {part!r}")
    return cast(Part, part)


def _relations(vectors: Mapping[_Key, Sequence[Fraction]]) -> dict[_Key, dict[_Key, Fraction]]:
    """For each key z whose vector f(z) depends on earlier ones, k with Σ k(w) f(w) = 0 and k(z) = 1.

    A function of the keys is θ·f for some θ iff it obeys all of these.
    """
    keys = list(vectors)
    basis = echelon_form([dict(zip(keys, column)) for column in zip(*vectors.values())], keys)
    return {z: {w: basis[w][z] for w in basis if z in basis[w]} | {z: ONE} for z in keys if z not in basis}


def _read_basis(basis: object, k: int) -> Table[Mapping[int, Fraction]]:
    try:
        rows = nested(basis, "transitions")
        return tuple(tuple(_read_row(row, len(rows)) for row in state) for state in rows)
    except InputError as cause:
        raise InvalidStructure(f"basis {k}: {cause}; the bases have the shape (K, S, A, S)") from None


def _read_row(row: object, states: int) -> dict[int, Fraction]:
    if not isinstance(row, Mapping):
        row = dict(enumerate(listed(row, "a row")))
        if len(row) != states:
            raise InvalidStructure(f"a row has {len(row)} entries for {states} states")
    entries = {index(y, states, "next state"): as_meant(entry) for y, entry in row.items()}
    if len(entries) < len(row):
        raise InvalidStructure("a row lists a next state twice")
    return {y: entry for y, entry in entries.items() if entry}
