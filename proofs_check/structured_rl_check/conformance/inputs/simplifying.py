"""The protocol of inputs, and the rounding and simplification of their numbers and distributions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from typing import Protocol, Self, TypeVar

from structured_rl.errors import InputError
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.rationals import ONE, ZERO, rational
from structured_rl.reading.tables import listed

Item = TypeVar("Item")

_GRID = 2**52


class Input(Protocol):
    def fields(self) -> dict[str, object]:
        """Every argument that an operation may take, by name, as nested lists of Fractions and indices."""

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> Self: ...

    def in_doubles(self) -> Self:
        """The nearest input that doubles hold exactly."""

    def simpler(self) -> Iterator[Self]:
        """Candidates for shrinking, the boldest first."""

    @property
    def size(self) -> tuple[int, ...]:
        """What shrinking reduces, lexicographically."""


@dataclass(frozen=True)
class Case:
    id: str
    purpose: str
    """The bug that a fixed vector is for."""
    input: Input


def double(value: Fraction) -> Fraction:
    try:
        return Fraction(float(value))
    except OverflowError:
        raise InputError("a number is too large for an adapter that works in doubles") from None


def doubles(values: Iterable[Fraction]) -> Vector:
    return Vector(map(double, values))


def dyadic(p: Distribution[int]) -> Distribution[int]:
    """The same support on multiples of 2⁻⁵², which add up to exactly 1 in any order."""
    if _GRID % p.total == 0:
        return p
    units = {y: max(1, (2 * weight * _GRID + p.total) // (2 * p.total)) for y, weight in p.weights.items()}
    units[max(units, key=units.__getitem__)] += _GRID - sum(units.values())
    return Distribution(units)


def dense(p: Distribution[int], size: int) -> list[Fraction]:
    return [p[y] for y in range(size)]


def bits(values: Iterable[Fraction]) -> int:
    return sum(value.numerator.bit_length() + 2 * value.denominator.bit_length() + (value < 0) for value in values)


def simpler_numbers(value: Fraction) -> list[Fraction]:
    rounded = (Fraction(round(value * 2**k), 2**k) for k in (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32))
    candidates = dict.fromkeys(
        [ZERO, ONE, -ONE, ONE / 2, ONE / 3, ONE / 8, ONE / 64, *rounded, Fraction(int(value / 2))]
    )
    return [candidate for candidate in candidates if bits([candidate]) < bits([value])]


def simpler_lists(values: Sequence[Fraction]) -> Iterator[Vector]:
    return (Vector(with_entry(values, i, new)) for i, old in enumerate(values) for new in simpler_numbers(old))


def simpler_distributions(p: Distribution[int]) -> Iterator[Distribution[int]]:
    """One outcome alone, one outcome merged into the likeliest other, or shorter probabilities."""
    if len(p) == 1:
        return
    yield from (Distribution({y: 1}) for y in p)
    for y in p:
        heir = max((other for other in p if other != y), key=p.__getitem__)
        yield Distribution({**p.weights, y: 0, heir: p.weights[heir] + p.weights[y]})
    likeliest = max(p, key=p.__getitem__)
    for k in (1, 2, 3, 4, 6, 8, 10, 12, 16, 24, 32):
        units = {y: max(1, round(p[y] * 2**k)) for y in p if y != likeliest}
        if sum(units.values()) < 2**k < p.total:
            yield Distribution({**units, likeliest: 2**k - sum(units.values())})


def merges(size: int) -> Iterator[tuple[int, int]]:
    """Each (dropped, heir), from the last index down. In a long list the heir is a neighbour."""
    pairs = permutations(reversed(range(size)), 2)
    return pairs if size <= 6 else ((y, heir) for y, heir in pairs if abs(y - heir) == 1)


def merged(p: Distribution[int], dropped: int, heir: int) -> Distribution[int]:
    """The mass of one outcome goes to another, and later outcomes move down."""
    weights = {**p.weights, heir: p.weights.get(heir, 0) + p.weights.get(dropped, 0)}
    return Distribution({y - (y > dropped): weight for y, weight in weights.items() if y != dropped})


def without(items: Sequence[Item], index: int) -> tuple[Item, ...]:
    return (*items[:index], *items[index + 1 :])


def with_entry(items: Sequence[Item], index: int, entry: Item) -> tuple[Item, ...]:
    return (*items[:index], entry, *items[index + 1 :])


def read_numbers(value: object) -> Vector:
    return Vector(map(rational, listed(value, "an argument")))
