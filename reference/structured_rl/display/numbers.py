"""The one place that writes numbers and short lists for a person. Files get exact text from `exact.rationals`."""

from collections.abc import Collection, Iterable, Mapping
from decimal import Context
from fractions import Fraction
from itertools import islice

from structured_rl.exact.enclosures import Enclosure, Extended
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import short_text, to_decimal

_MOST_ENTRIES = 6
_MOST_CHARACTERS = 80


def number(value: Extended | int | float, digits: int = 6) -> str:
    """A short fraction as it is, and any other number as a decimal that is marked ≈."""
    if isinstance(value, Fraction | int):
        return short_text(Fraction(value), digits)
    return rounded(value, digits)


def rounded(value: Extended | int | float, digits: int = 6) -> str:
    """A decimal that is marked ≈, for a number whose further digits mean nothing."""
    return str(value) if value is INFINITY else f"≈{decimal(value, digits)}"


def decimal(value: Extended | int | float, digits: int = 6) -> str:
    """A decimal with at most so many significant digits, or a whole number up to ten million in full."""
    if value is INFINITY:
        return str(value)
    if isinstance(value, float):
        short = Context(prec=digits).create_decimal(f"{value:.{digits}g}")
    else:
        short = to_decimal(value.upper if isinstance(value, Enclosure) else Fraction(value), Context(prec=digits))
    if digits <= short.adjusted() < 7:
        return f"{float(value):,.0f}"
    return f"{short:g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def shortened(texts: Iterable[str], most: int = _MOST_ENTRIES) -> str:
    """A list with commas, cut after `most` entries."""
    first = list(islice(texts, most + 1))
    return ", ".join(first if len(first) <= most else [*first[:most], "…"])


def brief_call(instance: object, **arguments: object) -> str:
    """Like the call that made the instance, with long lists cut and long fractions rounded."""
    shown = ", ".join(f"{name}={brief(value)}" for name, value in arguments.items())
    return f"{type(instance).__name__}({shown})"


def brief(value: object) -> str:
    if isinstance(value, Fraction):
        return number(value)
    if isinstance(value, Mapping):
        entries = [f"{brief(key)}: {brief(value[key])}" for key in islice(value, _MOST_ENTRIES)]
        return "{" + _joined(entries, len(value)) + "}"
    if isinstance(value, Collection) and not isinstance(value, str):
        entries = [brief(entry) for entry in islice(value, _MOST_ENTRIES)]
        return "[" + _joined(entries, len(value)) + "]"
    return repr(value)


def _joined(entries: list[str], count: int) -> str:
    while len(entries) > 1 and sum(map(len, entries)) > _MOST_CHARACTERS:
        entries.pop()
    return ", ".join(entries if len(entries) == count else [*entries, "…"])
