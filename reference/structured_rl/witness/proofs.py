"""What a search may hand in. Nothing here is believed until it is checked."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from structured_rl.display.numbers import number
from structured_rl.exact.distributions import Vector
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfWitness
from structured_rl.spec.model import Pair
from structured_rl.spec.policies import Policy


class FalseProof(Exception):
    """A proof does not show what it claims."""


def both_ends(lower: Callable[[], Fraction], upper: Callable[[], Fraction]) -> tuple[Fraction, Fraction]:
    """Run the check of each end. If just one of them fails, say so, and what the other still proves."""
    ends, failures = {}, {}
    for name, check in ("lower", lower), ("upper", upper):
        try:
            ends[name] = check()
        except FalseProof as cause:
            failures[name] = f"the {name} end does not hold: {cause}"
    still = [f"the {name} end, {number(value)}, holds" for name, value in ends.items()]
    require(not failures, "; ".join([*failures.values(), *still]))
    return ends["lower"], ends["upper"]


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise FalseProof(complaint)


@dataclass(frozen=True)
class CoveringProof:
    """Rates that cover every row, and prices for the rows that overcharge no pair."""

    rates: Mapping[Pair, Fraction]
    prices: Sequence[Fraction]
    kinf: Mapping[tuple[Pair, Pair], KinfWitness]
    """For KL weights, a witness for each (z, z′) whose Kinf is neither 0 nor ∞."""


@dataclass(frozen=True)
class Multipliers:
    """Lagrange multipliers for: minimise Σ η KL over the ψ ∈ Φ that challenge at one pair."""

    lam: Fraction
    """For the challenge."""
    linear: Mapping[int, Fraction]
    """By position of a Linear condition."""
    close: Mapping[int, Mapping[int, Fraction]]
    """By position of a Close condition, and by next state."""
    sums: Mapping[Pair, tuple[Fraction, Fraction]]
    """ν₁ and ν₂, for the sums of q and p. A pair that is left out contributes its least price."""


@dataclass(frozen=True)
class Split:
    """One argument for each piece of the union at this position. The piece's constraints are appended to the list."""

    union: int
    cases: Sequence["Argument"]


Argument: TypeAlias = Multipliers | Split


@dataclass(frozen=True)
class Alternative:
    """A model that favours `pair`, given by where it differs from φ."""

    pair: Pair
    changes: Mapping[Pair, Kernel]
    policy: Policy | None = None
    """Where the key lemma does not apply: a policy that plays the pair, and earns more than g in this model."""


@dataclass(frozen=True)
class StructuredProof:
    """Rates with an argument for each suboptimal pair, and confusing models with a price each."""

    rates: Mapping[Pair, Fraction]
    arguments: Mapping[Pair, Argument]
    alternatives: Sequence[Alternative]
    prices: Sequence[Fraction]


RecurrentClass: TypeAlias = tuple[Pair, ...]


@dataclass(frozen=True)
class FlowProof:
    """Beyond the paper: a structured proof with a potential for each end, whose rates and travel make a flow."""

    rates: Mapping[Pair, Fraction]
    travel: Mapping[Pair, Fraction]
    upper_potential: Vector
    arguments: Mapping[Pair, Argument]
    class_arguments: Mapping[RecurrentClass, Argument] | None
    """With known transitions, these may take the place of `arguments`."""
    lower_potential: Vector
    alternatives: Sequence[Alternative]
    prices: Sequence[Fraction]


Proof: TypeAlias = CoveringProof | StructuredProof | FlowProof
