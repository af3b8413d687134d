"""What an operation consists of, and the reading of answers."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar

from structured_rl.display.numbers import decimal
from structured_rl.errors import InputError, PastLimit
from structured_rl.exact.distributions import Vector
from structured_rl.exact.infinity import INFINITY, Infinity, spells_infinity
from structured_rl.exact.rationals import ZERO, rational
from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.inputs.simplifying import Input

Subject = TypeVar("Subject", bound=Input)

DEFAULT_TOLERANCE = Fraction(5, 10**7)


class Wrong(Exception):
    """The answer is not right."""

    kind = "wrong"

    def __init__(
        self, message: str, error: Fraction = ZERO, working: Callable[[], Mapping[str, object]] = dict
    ) -> None:
        """`working` gives the quantities behind the right answer, for the user to compare with their own."""
        super().__init__(message)
        self.error = error
        self.working = working


def too_far(what: str, error: Fraction, allowed: Fraction) -> Wrong:
    limit = f"the tolerance is {decimal(allowed, 3)}" if allowed else "the adapter is exact"
    return Wrong(f"{what} by {decimal(error, 3)}, and {limit}", error)


class Malformed(Wrong):
    """The answer has the wrong shape, or holds something that is not a number."""

    kind = "malformed"


@dataclass(frozen=True)
class Terms:
    """What an answer is judged by."""

    declared: Declaration
    tolerance: Fraction
    ask: Callable[[str, Input], object]
    """The adapter's answer to another operation."""

    @property
    def exact(self) -> bool:
        return self.declared.arithmetic == "exact"

    @property
    def rounding(self) -> Fraction:
        """The tolerance for a rational result."""
        return ZERO if self.exact else self.tolerance


@dataclass(frozen=True)
class Operation(Generic[Subject]):
    name: str
    subject: type[Subject]
    parameters: tuple[str, ...]
    returns: str
    expected: Callable[[Subject, Declaration], object]
    """One right answer."""
    judge: Callable[[Subject, object, Terms], None]
    """Raises `Wrong` or `NotJudged` unless the answer is right."""
    applies: Callable[[Subject, Declaration], bool]

    def arguments(self, subject: Subject) -> dict[str, object]:
        fields = subject.fields()
        return {name: fields[name] for name in self.parameters}


def operation(
    subject: type[Subject],
    parameters: tuple[str, ...],
    expected: Callable[[Subject, Declaration], object],
    applies: Callable[[Subject, Declaration], bool] = lambda subject, declared: True,
) -> Callable[[Callable[[Subject, object, Terms], None]], Operation[Subject]]:
    """Makes the operation NAME from the function `judge_NAME`, whose docstring says which answers are right."""

    def from_judge(judge: Callable[[Subject, object, Terms], None]) -> Operation[Subject]:
        name, returns = judge.__name__.removeprefix("judge_"), judge.__doc__ or ""
        return Operation(name, subject, parameters, returns, expected, judge, applies)

    return from_judge


def read_extended(value: object, what: str) -> Fraction | Infinity:
    infinite = isinstance(value, str | float) and spells_infinity(value)
    return INFINITY if infinite else read_number(value, what)


def read_number(value: object, what: str) -> Fraction:
    try:
        return rational(value)
    except PastLimit as cause:
        raise PastLimit(f"in the adapter's reply, {cause}") from None
    except InputError:
        raise Malformed(f"{what} is {_brief(value)}, where a number is due") from None


def read_list(value: object, length: int | None, what: str) -> Sequence[object]:
    if not isinstance(value, list | tuple):
        raise Malformed(f"{what} is {_brief(value)}, where a list is due")
    if length is not None and len(value) != length:
        raise Malformed(f"{what} has length {len(value)} in place of {length}")
    return value


def read_vector(value: object, length: int, what: str) -> Vector:
    return Vector(read_number(entry, f"{what}[{i}]") for i, entry in enumerate(read_list(value, length, what)))


def read_table(value: object, shape: Sequence[int], what: str) -> list[Vector]:
    return [read_vector(row, shape[x], f"{what}[{x}]") for x, row in enumerate(read_list(value, len(shape), what))]


def read_action(value: object, count: int, what: str) -> int:
    if (index := read_number(value, what)).denominator != 1 or not 0 <= index < count:
        raise Malformed(f"{what} is {decimal(index, 3)}, where an index from 0 to {count - 1} is due")
    return int(index)


def read_truth(value: object) -> bool:
    if value not in (True, False):
        raise Malformed(f"the answer is {_brief(value)}, where true or false is due")
    return bool(value)


def worst(errors: Iterable[Fraction]) -> tuple[int, Fraction]:
    """The index and size of the largest error."""
    return max(enumerate(map(abs, errors)), key=lambda entry: entry[1])


def _brief(value: object) -> str:
    if value is None or isinstance(value, bool | str | float):
        return reprlib.repr(value)
    return "a list" if isinstance(value, list) else "a mapping" if isinstance(value, dict) else "a number"
