"""Models that are linear in given features of the pairs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from structured_rl.display.numbers import brief_call
from structured_rl.errors import InvalidStructure
from structured_rl.exact.linear_systems import echelon_form
from structured_rl.exact.rationals import ONE, ZERO, Number
from structured_rl.reading.floats import as_meant
from structured_rl.reading.tables import listed, nested
from structured_rl.spec.model import MDP, Pair, Table
from structured_rl.spec.structure import Linear, Mean, NextState
from structured_rl.structures.known import require_shape

Part = Literal["rewards", "transitions", "both"]


@dataclass(frozen=True, init=False)
class LinearInFeatures:
    """r(z) = θ·f(z) for some θ, and p(y|z) = μ(y)·f(z) for some μ(y). `applies_to` can keep just one of the two."""

    features: Table[tuple[Fraction, ...]]
    applies_to: Part

    def __init__(self, features: Collection[Collection[Collection[Number]]], applies_to: Part = "both") -> None:
        table = tuple(
            tuple(tuple(map(as_meant, listed(vector, "a feature vector"))) for vector in state)
            for state in nested(features, "features")
        )
        if len({len(vector) for state in table for vector in state}) != 1:
            raise InvalidStructure("every pair needs the same number of features")
        if applies_to not in ("rewards", "transitions", "both"):
            raise InvalidStructure(f"features apply to rewards, transitions or both, not to {applies_to!r}")
        vars(self).update(features=table, applies_to=applies_to)

    def __repr__(self) -> str:
        return brief_call(self, features=self.features, applies_to=self.applies_to)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        """A function is linear in the features iff it obeys every linear relation among them."""
        require_shape(self.features, mdp, "the features")
        constraints = []
        for z, relation in self._relations(mdp).items():
            meaning = f"{mdp.names.pair(z)} is the same combination of earlier pairs as its features are"
            if self.applies_to != "transitions":
                constraints.append(Linear({Mean(w): k for w, k in relation.items()}, ZERO, meaning, True))
            if self.applies_to != "rewards":
                for y in mdp.states:
                    constraints.append(Linear({NextState(w, y): k for w, k in relation.items()}, ZERO, meaning, True))
        return constraints

    def _relations(self, mdp: MDP) -> dict[Pair, dict[Pair, Fraction]]:
        """For each z whose features depend on earlier ones, k with Σ k(w) f(w) = 0 and k(z) = 1."""
        columns = zip(*(vector for state in self.features for vector in state))
        basis = echelon_form([dict(zip(mdp.pairs, column)) for column in columns], mdp.pairs)
        return {z: {w: basis[w][z] for w in basis if z in basis[w]} | {z: ONE} for z in mdp.pairs if z not in basis}
