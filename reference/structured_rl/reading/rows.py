"""From probabilities as people and programs write them to a distribution. There is one rule for every source.

1. If the simple fractions that its numbers stand for sum to exactly 1, a row becomes these.
2. Otherwise it is taken as written, less any residue, and divided by its sum if rounding explains why that misses 1.
3. Any other row is refused, unless the user asks to divide it by its sum.
"""

import math
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction

from structured_rl.errors import InvalidDistribution, PastLimit
from structured_rl.exact.distributions import Distribution, Outcome
from structured_rl.exact.rationals import is_decimal, rational, short_text, to_decimal
from structured_rl.reading import floats

MAX_DENOMINATOR_DIGITS = 100_000
MAX_ROW_DIGITS = 100_000_000

# One over the most by which rounding makes a row miss 1.
_DOUBLES_SUM = 10**12
_PRINTED_SUM = 10**9
_SINGLES_SUM = 10**5
_PLAIN_DECIMAL = re.compile(r"([0-9])\.([0-9]{1,30})")


class RowsChanged(UserWarning):
    """Rounded probabilities or rewards were repaired."""


class EmptyRow(InvalidDistribution):
    """Every probability of a row is 0."""


@dataclass
class Repairs:
    """Reads the numbers of one source, and keeps what it changed for one report. A `name` says where they stand."""

    normalize: bool = False
    """Whether any row may be divided by its sum."""
    _made: dict[str, list[tuple[Fraction, str]]] = field(default_factory=dict, init=False)

    def number(self, number: object, name: str) -> Fraction:
        written, meant = rational(number), floats.as_meant(number)
        if meant != written:
            self._record("number{} moved to the simple fraction within rounding", abs(meant - written), name)
        return meant

    def weights(self, row: Sequence[object], name: str) -> list[int]:
        """Non-negative integers in proportion to the row's probabilities."""
        written, one = _over_one_denominator(row)
        is_distribution = sum(written) == one and min(written) >= 0
        is_typed = one <= 10**floats.TYPED_DIGITS and not any(map(floats.has_single_type, row[:1]))
        if is_distribution and (is_typed or set(map(type, row)) <= {Fraction, int}):
            return written
        # Only a row that misses 1 by more than doubles do was computed in single precision.
        are_singles = abs(sum(map(abs, written)) - one) * _DOUBLES_SUM > one and floats.are_singles(row)
        if weights := _simple_weights(row, are_singles) or _last_digits_mended(row, written, one):
            repair = "held rounding errors and became simple fractions"
        elif is_distribution:
            return written
        else:
            repair = self._why_divided(written, one, any(map(is_decimal, row)), are_singles)
            weights = _without_residues(row, written, are_singles)
        total = sum(weights)
        if change := max(abs(new * one - old * total) for new, old in zip(weights, written)):
            self._record("row{} of probabilities " + repair, Fraction(change, one * total), name)
        return weights

    def _why_divided(self, written: Sequence[int], one: int, has_decimals: bool, are_singles: bool) -> str:
        """Refuse the row, unless there is a reason to divide it by its sum."""
        total, least = sum(written), min(written, default=0)
        # In floats, 1 - 0.9 - 0.1 is just below 0.
        if least < 0 and not (has_decimals and -least * (floats.SINGLE if are_singles else 10**15) <= one):
            raise InvalidDistribution(f"the probability {short_text(Fraction(least, one))} is negative")
        if total <= 0:
            raise EmptyRow("the probabilities sum to 0, not 1")
        if has_decimals and abs(total - one) * (_SINGLES_SUM if are_singles else _PRINTED_SUM) <= one:
            return "missed 1 by rounding and got divided by the sum"
        if self.normalize:
            return "got divided by the sum, as asked"
        shown = _shown(Fraction(total, one), has_decimals)
        advice = "--normalize (normalize=True in Python) divides them by the sum, if none is missing or misplaced"
        raise InvalidDistribution(f"the probabilities sum to {shown}, not 1; {advice}")

    def _record(self, repair: str, change: Fraction, name: str) -> None:
        """`repair` has braces where its plural has an s."""
        self._made.setdefault(repair, []).append((change, name))

    def report(self) -> None:
        for repair, changes in self._made.items():
            change, name = max(changes, key=lambda made: made[0])
            count = f"{len(changes):,} {repair.format('s' if len(changes) > 1 else '')}"
            size = to_decimal(change, Context(prec=2))
            warnings.warn(f"{count}; the largest change is {size:g}, in {name}", RowsChanged, stacklevel=5)


def distribution(outcomes: Iterable[Outcome], probabilities: Iterable[object]) -> Distribution[Outcome]:
    """An outcome must not repeat."""
    return Distribution(dict(zip(outcomes, Repairs().weights(list(probabilities), ""))))


def _simple_weights(row: Sequence[object], are_singles: bool) -> list[int] | None:
    """Those of the fractions that the numbers stand for, if these are all simple and are a distribution."""
    meant = []
    for number in row:
        meant.append(floats.as_meant(number, are_singles))
        if meant[-1].denominator > 10 ** (floats.TYPED_DIGITS if are_singles else floats.MOST_PLACES):
            return None
    weights, one = _over_one_denominator(meant)
    return weights if sum(weights) == one and min(weights) >= 0 else None


def _last_digits_mended(row: Sequence[object], written: Sequence[int], one: int) -> list[int] | None:
    """A row whose own sum shows that its last digits are off, as when they were cut and not rounded."""
    if not one // _DOUBLES_SUM < abs(sum(written) - one) <= one // _PRINTED_SUM or not any(map(is_decimal, row)):
        return None
    numbers = [Fraction(weight, one) for weight in written]
    near = [number.limit_denominator(1000) or number for number in numbers]
    if sum(near) != 1 or min(near) < 0 or any(abs(a - b) * _PRINTED_SUM > 1 for a, b in zip(near, numbers)):
        return None
    return _over_one_denominator(near)[0]


def _without_residues(row: Sequence[object], written: Sequence[int], are_singles: bool) -> list[int]:
    """What a subtraction left would open a way to a state that cannot be reached."""
    weights = [max(weight, 0) for weight in written]
    tiny = sum(weights) // floats.SINGLE
    for place, weight in enumerate(weights):
        if 0 < weight <= tiny and floats.as_meant(row[place], are_singles) == 0:
            weights[place] = 0
    return weights


def _over_one_denominator(row: Sequence[object]) -> tuple[list[int], int]:
    parts = list(map(_integer_ratio, row))
    denominators = {denominator for _, denominator in parts}
    digits = min(MAX_DENOMINATOR_DIGITS, MAX_ROW_DIGITS // (len(parts) or 1))
    most_bits = digits * 10 // 3
    common = 1
    for denominator in denominators:
        if denominator.bit_length() > most_bits or (common := math.lcm(common, denominator)).bit_length() > most_bits:
            raise PastLimit(f"the common denominator of the probabilities has more than {digits:,} digits")
    factors = {denominator: common // denominator for denominator in denominators}
    return [numerator * factors[denominator] for numerator, denominator in parts], common


def _integer_ratio(number: object) -> tuple[int, int]:
    """`rational(number)`, not always in lowest terms. Most numbers are exact or plain decimals, and need less."""
    if type(number) is int or type(number) is Fraction:
        top, bottom = number.as_integer_ratio()
        return int(top), int(bottom)
    if isinstance(number, (float, str, Decimal)) and (plain := _PLAIN_DECIMAL.fullmatch(str(number))):
        return int(plain[1] + plain[2]), 10 ** len(plain[2])
    return rational(number).as_integer_ratio()


def _shown(total: Fraction, has_decimals: bool) -> str:
    if abs(total - 1) * _PRINTED_SUM < 1:
        return f"1 {'+' if total > 1 else '−'} {to_decimal(abs(total - 1), Context(prec=3)):g}"
    return f"{to_decimal(total, Context(prec=15)):g}" if has_decimals else short_text(total, 15)
