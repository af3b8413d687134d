"""Random variables with rational values. They share one denominator, so that their arithmetic is on integers."""

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial

from flint import arb, fmpq

from structured_rl.exact.distributions import Distribution, Outcome, Vector, over_common_denominator
from structured_rl.exact.enclosures import Real, apply
from structured_rl.exact.rationals import ZERO


class RandomVariable(Mapping[Outcome, Fraction]):
    """A rational for each of some outcomes. Arithmetic with a number applies to each."""

    __slots__ = ("denominator", "numerators")

    def __init__(self, numerators: Mapping[Outcome, int], denominator: int) -> None:
        self.numerators: Mapping[Outcome, int] = numerators
        self.denominator = denominator

    @staticmethod
    def of(values: Mapping[Outcome, Fraction]) -> "RandomVariable[Outcome]":
        if isinstance(values, RandomVariable):
            return values
        if isinstance(values, Distribution):
            return RandomVariable(values.weights, values.total)
        numerators, denominator = over_common_denominator(values.values())
        return RandomVariable(dict(zip(values, numerators)), denominator)

    @staticmethod
    def entries(vector: Vector, positions: Iterable[int]) -> "RandomVariable[int]":
        numerators, denominator = vector.scaled
        return RandomVariable({y: numerators[y] for y in positions}, denominator)

    def on(self, outcomes: Iterable[Outcome]) -> "RandomVariable[Outcome]":
        """The same values on these outcomes alone, with 0 where it had none."""
        return RandomVariable({y: self.numerators.get(y, 0) for y in outcomes}, self.denominator)

    @property
    def lowest(self) -> Fraction:
        return Fraction(min(self.numerators.values()), self.denominator)

    @property
    def highest(self) -> Fraction:
        return Fraction(max(self.numerators.values()), self.denominator)

    @property
    def is_positive(self) -> bool:
        return min(self.numerators.values()) > 0

    def texts(self) -> dict[Outcome, str]:
        """Each value in lowest terms, as `exact_text` writes it."""
        return {y: str(fmpq(n, self.denominator)) for y, n in self.numerators.items()}

    def __getitem__(self, outcome: Outcome) -> Fraction:
        return Fraction(self.numerators[outcome], self.denominator)

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.numerators)

    def __len__(self) -> int:
        return len(self.numerators)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __neg__(self) -> "RandomVariable[Outcome]":
        return -1 * self

    def __rmul__(self, factor: Fraction | int) -> "RandomVariable[Outcome]":
        top, bottom = factor.as_integer_ratio()
        return RandomVariable({y: top * n for y, n in self.numerators.items()}, bottom * self.denominator)

    def __radd__(self, shift: Fraction) -> "RandomVariable[Outcome]":
        denominator = math.lcm(self.denominator, shift.denominator)
        start = shift.numerator * (denominator // shift.denominator)
        factor = denominator // self.denominator
        return RandomVariable({y: start + factor * n for y, n in self.numerators.items()}, denominator)

    def __rsub__(self, shift: Fraction) -> "RandomVariable[Outcome]":
        return shift + -self


def sum_on(outcomes: Iterable[Outcome], terms: Iterable[RandomVariable[Outcome]]) -> RandomVariable[Outcome]:
    """The sum at each of these outcomes. A term may lack some of them, and has no others."""
    terms = list(terms)
    denominator = math.lcm(*(term.denominator for term in terms))
    numerators = dict.fromkeys(outcomes, 0)
    for term in terms:
        factor = denominator // term.denominator
        for y, n in term.numerators.items():
            numerators[y] += factor * n
    return RandomVariable(numerators, denominator)


def expectation(p: Distribution[Outcome], f: RandomVariable[Outcome]) -> Fraction:
    """Σ p(y) f(y)."""
    return Fraction(sum(weight * f.numerators[y] for y, weight in p.weights.items()), p.total * f.denominator)


def expected_log(p: Distribution[Outcome], f: RandomVariable[Outcome] | Distribution[Outcome]) -> Real:
    """Σ p(y) log f(y), for an f that is positive on the support of p."""
    if isinstance(f, Distribution):
        return _expected_log_probability(p, f)
    numerators = [f.numerators[y] for y in p.weights]
    if all(n == f.denominator for n in numerators):
        return ZERO
    return apply(partial(_mean_log, list(p.weights.values()), numerators, f.denominator))


@lru_cache(maxsize=2048)
def _expected_log_probability(p: Distribution[Outcome], other: Distribution[Outcome]) -> Real:
    """Remembered, because a search and the check of its proof ask for the same divergences."""
    return expected_log(p, RandomVariable.of(other))


def _mean_log(weights: list[int], numerators: list[int], denominator: int) -> arb:
    logs = [arb(n).log() * weight for weight, n in zip(weights, numerators)]
    return sum(logs, arb(0)) / sum(weights) - arb(denominator).log()
