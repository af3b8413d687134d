"""From probabilities as people and programs write them to a distribution. There is one rule for every source.

1. A row of fractions or of short decimals that sums to exactly 1 is kept.
2. A row that was rounded, as its long decimals or a sum that just misses 1 show, becomes the simple fractions next
   to its entries if these sum to exactly 1. Otherwise it is divided by its sum.
3. Any other row is refused, unless the user asks to divide it by its sum.

A zero stays zero. A positive entry stays positive, unless it is what a subtraction such as 1 - 0.7 - 0.3 left.
"""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal
from fractions import Fraction
from itertools import compress
from typing import TypeVar

from structured_rl.errors import InvalidDistribution, PastLimit
from structured_rl.exact.distributions import Distribution, Outcome
from structured_rl.exact.rationals import ONE, ZERO, is_decimal, rational, short_text, to_decimal
from structured_rl.reading.floats import (
    DOUBLE,
    PRINTED,
    SINGLE,
    Precision,
    are_singles,
    as_meant,
    precision_of,
    simple_fraction,
)

Read = TypeVar("Read")

MAX_DENOMINATOR_DIGITS = 100_000
MAX_ROW_DIGITS = 100_000_000

# The most by which rounding makes a row miss 1.
_DOUBLES_MISS = Fraction(1, 10**12)
_PRINTED_MISS = Fraction(1, 10**9)
_SINGLES_MISS = Fraction(1, 10**5)
_SURELY_DOUBLE = replace(DOUBLE, error=Fraction(1, 10**15))
_AS_IN_FORMAT_1 = replace(_SURELY_DOUBLE, places=0, grain=0)
_TYPED_PLACES = 6
"""No rounding shows in a row with so few."""
_DECIMAL_TYPES = (float, str, Decimal)
_PLAIN_DECIMAL = re.compile(r"([0-9])\.([0-9]{1,30})")
_SIMPLIFIED = "held rounding errors and became simple fractions"


class RowsChanged(UserWarning):
    """Rounded probabilities or rewards were repaired."""


class EmptyRow(InvalidDistribution):
    """Every probability of a row is 0."""


@dataclass
class Repairs:
    """What may be done to the numbers of one source, and what was done."""

    normalize: bool = False
    """Whether any row may be divided by its sum."""
    saved_by_us: bool = False
    """Then rewards, and rows that sum to 1, mean what is written: `save` checked that they do."""
    seen: set[Precision] = field(default_factory=set, init=False)
    _made: dict[tuple[str, str], list[tuple[Fraction, str]]] = field(default_factory=dict, init=False)

    def apply(self, read: Callable[[], Read]) -> Read:
        """Read a source and report. If one row shows that it is coarser than doubles, all are read again as such."""
        result = read()
        if self.seen:
            self._made.clear()
            result = read()
        self.report()
        return result

    def reward(self, number: object, name: str) -> Fraction:
        return self.number(number, name, "reward{}")

    def number(self, number: object, name: str, things: str = "number{}") -> Fraction:
        """One that stands outside a row."""
        written = rational(number)
        if written is number or self.saved_by_us:
            return written
        meant = as_meant(number, self.seen)
        if meant != written:
            self.record(things, "moved to the simple fraction within rounding", abs(meant - written), name)
        return meant

    def record(self, things: str, repair: str, change: Fraction, name: str) -> None:
        """`things` has braces where its plural has an s."""
        self._made.setdefault((things, repair), []).append((change, name))

    def report(self) -> None:
        for (things, repair), changes in self._made.items():
            change, name = max(changes, key=lambda made: made[0])
            count = f"{len(changes):,} {things.format('s' if len(changes) > 1 else '')}"
            size = to_decimal(change, Context(prec=2))
            warnings.warn(f"{count} {repair}; the largest change is {size:g}, in {name}", RowsChanged, stacklevel=5)


def distribution(
    outcomes: Iterable[Outcome], probabilities: Iterable[object], repairs: Repairs | None = None, name: str = ""
) -> Distribution[Outcome]:
    """An outcome must not repeat."""
    row = list(probabilities)
    if set(map(type, row)) <= {float, int}:  # The rows of a dense array are often mostly zeros.
        outcomes = compress(outcomes, row)
        row = list(filter(None, row))
    return Distribution(dict(zip(outcomes, row_weights(row, repairs or Repairs(), name))))


def row_weights(row: Sequence[object], repairs: Repairs, name: str) -> list[int]:
    """Non-negative integers in proportion to the row's probabilities."""
    written, one = _over_one_denominator(row)
    if sum(written) != one or min(written) < 0:
        weights, repair = _repaired(row, written, one, repairs)
    elif one <= 10**_TYPED_PLACES or repairs.saved_by_us or set(map(type, row)) <= {Fraction, int}:
        return written
    else:
        precision = precision_of(row, repairs.seen)
        weights = (precision and _simple_fractions(written, one, precision)) or written
        repair = _SIMPLIFIED
    total = sum(weights)
    if change := max(abs(new * one - old * total) for new, old in zip(weights, written)):
        repairs.record("row{} of probabilities", repair, Fraction(change, one * total), name)
    return weights


def _repaired(row: Sequence[object], written: list[int], one: int, repairs: Repairs) -> tuple[list[int], str]:
    """The weights of a row that is no distribution as written, and what was done."""
    total, least = sum(written), min(written, default=0)
    has_decimals = any(map(is_decimal, row))
    precision = _precision_of_miss(row, Fraction(abs(total - one), one), repairs) if has_decimals else None
    # In floats, 1 - 0.9 - 0.1 is just below 0.
    residue = (SINGLE if precision is SINGLE else _SURELY_DOUBLE).error if has_decimals else ZERO
    if least < 0 and Fraction(-least, one) > residue:
        raise InvalidDistribution(f"the probability {short_text(Fraction(least, one))} is negative")
    if total <= 0:
        raise EmptyRow("the probabilities sum to 0, not 1")
    weights = [max(weight, 0) for weight in written]
    if precision is None:
        if not repairs.normalize:
            raise InvalidDistribution(_wrong_sum(Fraction(total, one), has_decimals))
        return weights, "got divided by the sum, as asked"
    simple = _simple_fractions(weights, one, precision)
    if precision is SINGLE or (precision is PRINTED and simple):
        repairs.seen.add(precision)
    if simple:
        return simple, _SIMPLIFIED
    return weights, "missed 1 by rounding and got divided by the sum"


def _precision_of_miss(row: Sequence[object], miss: Fraction, repairs: Repairs) -> Precision | None:
    """The rounding that explains why a row of decimals misses 1, if any does."""
    may_be_single = miss > _PRINTED_MISS or SINGLE in repairs.seen
    if may_be_single and miss <= _SINGLES_MISS and are_singles(row):
        return SINGLE
    if miss <= _DOUBLES_MISS:
        return _AS_IN_FORMAT_1 if repairs.saved_by_us else _SURELY_DOUBLE
    return PRINTED if miss <= _PRINTED_MISS else None


def _simple_fractions(weights: Sequence[int], one: int, precision: Precision) -> list[int] | None:
    """The weights of the simple fractions next to the entries, if each has one and they sum to 1."""
    row = []
    for weight in weights:
        simple = simple_fraction(weight, one, precision) if weight else ZERO
        if simple is None:
            return None
        row.append(simple)
    if ONE in row and weights.count(0) < len(weights) - 1:  # In (1 − ε, ε), the ε is meant.
        return None
    simple_weights, simple_one = _over_one_denominator(row)
    return simple_weights if sum(simple_weights) == simple_one else None


def _over_one_denominator(row: Sequence[object]) -> tuple[list[int], int]:
    """Every model passes through here, so Fractions take the shortest way. Their parts may be NumPy's integers."""
    parts = [entry.as_integer_ratio() if type(entry) is Fraction else _integer_ratio(entry) for entry in row]
    denominators = {denominator for _, denominator in parts}
    digits = min(MAX_DENOMINATOR_DIGITS, MAX_ROW_DIGITS // (len(parts) or 1))
    most_bits = digits * 10 // 3
    common = 1
    for denominator in map(int, denominators):
        if denominator.bit_length() > most_bits or (common := math.lcm(common, denominator)).bit_length() > most_bits:
            raise PastLimit(f"the common denominator of the probabilities has more than {digits:,} digits")
    factors = {denominator: common // int(denominator) for denominator in denominators}
    return [int(numerator) * factors[denominator] for numerator, denominator in parts], common


def _integer_ratio(entry: object) -> tuple[int, int]:
    """`rational(entry)`, not always in lowest terms. Most entries are integers or plain decimals, and need less."""
    if type(entry) is int:
        return entry, 1
    if isinstance(entry, _DECIMAL_TYPES) and (plain := _PLAIN_DECIMAL.fullmatch(str(entry))):
        return int(plain[1] + plain[2]), 10 ** len(plain[2])
    return rational(entry).as_integer_ratio()


def _wrong_sum(total: Fraction, has_decimals: bool) -> str:
    if abs(total - 1) < _PRINTED_MISS:
        shown = f"1 {'+' if total > 1 else '−'} {to_decimal(abs(total - 1), Context(prec=3)):g}"
    elif has_decimals:
        shown = f"{to_decimal(total, Context(prec=15)):g}"
    else:
        shown = short_text(total, 15)
    return f"the probabilities sum to {shown}, not 1; --normalize (normalize=True in Python) divides them by the sum"
