"""Finite distributions and vectors, each over one common denominator so that their products are integer sums."""

import math
import operator
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from flint import fmpq, fmpq_mat

from structured_rl.exact.backend import gcd, to_flint, to_fraction
from structured_rl.exact.rationals import ONE, ZERO, exact_text, short_text

Outcome = TypeVar("Outcome", int, Fraction)


def over_common_denominator(values: Iterable[Fraction]) -> tuple[list[int], int]:
    parts = [value.as_integer_ratio() for value in values]
    common = math.lcm(*{denominator for _, denominator in parts})
    return [numerator * (common // denominator) for numerator, denominator in parts], common


class Vector(tuple[Fraction, ...]):
    """A tuple of rationals that a distribution can average quickly."""

    @cached_property
    def scaled(self) -> tuple[list[int], int]:
        """The numerators over one common denominator, and that denominator."""
        numerators, denominator = fmpq_mat(1, len(self), list(map(to_flint, self))).numer_denom()
        return list(map(int, numerators.entries())), int(denominator)

    @cached_property
    def highest(self) -> Fraction:
        numerators, _ = self.scaled
        return self[numerators.index(max(numerators))]

    @cached_property
    def lowest(self) -> Fraction:
        numerators, _ = self.scaled
        return self[numerators.index(min(numerators))]

    @property
    def is_constant(self) -> bool:
        return self.count(self[0]) == len(self)

    def __repr__(self) -> str:
        return f"({', '.join(map(short_text, self))})"


class Distribution(Mapping[Outcome, Fraction]):
    """Probabilities proportional to non-negative integer weights. Its keys are its support; all else has 0."""

    __slots__ = ("total", "weights")

    def __init__(self, weights: Mapping[Outcome, int]) -> None:
        divisor = gcd(weights.values())
        if divisor == 1 and 0 not in weights.values():
            self.weights: dict[Outcome, int] = dict(weights)  # A copy hashes nothing, and a Fraction hashes slowly.
        else:
            self.weights = {key: weight // divisor for key, weight in weights.items() if weight}
        self.total: int = sum(self.weights.values())

    @staticmethod
    def proportional_to(masses: Mapping[Outcome, Fraction]) -> "Distribution[Outcome]":
        return Distribution(dict(zip(masses, over_common_denominator(masses.values())[0])))

    def __getitem__(self, outcome: Outcome) -> Fraction:
        return Fraction(self.weights[outcome], self.total) if outcome in self.weights else ZERO

    def __contains__(self, outcome: object) -> bool:
        return outcome in self.weights

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.weights)

    def __len__(self) -> int:
        return len(self.weights)

    def __eq__(self, other: object) -> bool:
        return self.weights == other.weights if isinstance(other, Distribution) else super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(self.weights.items()))

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{exact_text(key)}: {exact_text(self[key])}" for key in sorted(self)) + "}"

    def __matmul__(self: "Distribution[int]", vector: Vector) -> Fraction:
        """p·v = Σ p(y) v(y)."""
        return self.average(vector)

    def average(self: "Distribution[int]", vector: Vector, plus: Fraction = ZERO) -> Fraction:
        """p·v and a constant, reduced once. FLINT reduces long numbers faster, and Python short ones."""
        numerators, denominator = vector.scaled
        total = sum(map(operator.mul, map(numerators.__getitem__, self.weights), self.weights.values()))
        denominator *= self.total
        top, bottom = plus.as_integer_ratio()
        parts = total * bottom + top * denominator, denominator * bottom
        return Fraction(*parts) if denominator.bit_length() < 1000 else to_fraction(fmpq(*parts))

    def mean(self: "Distribution[Fraction]") -> Fraction:
        if tuple(self.weights) == (ZERO, ONE):  # Most rewards are Bernoulli.
            _, ones = self.weights.values()
            return to_fraction(fmpq(ones, self.total))
        numerators, denominator = over_common_denominator(self.weights)
        return Fraction(sum(map(operator.mul, self.weights.values(), numerators)), self.total * denominator)

    def l1_distance(self, other: "Distribution[Outcome]") -> Fraction:
        """Σ |p(y) − p′(y)|, which is twice the excess of one over the other."""
        theirs = other.weights.get
        gaps = (weight * other.total - theirs(key, 0) * self.total for key, weight in self.weights.items())
        return Fraction(2 * sum(gap for gap in gaps if gap > 0), self.total * other.total)


def bernoulli(mean: Fraction) -> Distribution[Fraction]:
    ones, total = mean.as_integer_ratio()
    return Distribution({ZERO: total - ones, ONE: ones})


def is_bernoulli(law: object) -> bool:
    return isinstance(law, Distribution) and all(value in (0, 1) for value in law)


def mixture(parts: Iterable[tuple[Fraction, Distribution[Outcome]]]) -> Distribution[Outcome]:
    """The distribution proportional to Σ share · part."""
    parts = list(parts)
    factors, _ = over_common_denominator(share / part.total for share, part in parts)
    weights: dict[Outcome, int] = {}
    for factor, (_, part) in zip(factors, parts):
        for outcome, weight in part.weights.items():
            weights[outcome] = weights.get(outcome, 0) + factor * weight
    return Distribution(weights)
