"""A mistake, as a test of whether making it would give a certain answer."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE
from structured_rl_check.conformance.inputs.simplifying import Input
from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation
from structured_rl_check.conformance.operations.judging import Terms, read_extended

Mistake: TypeAlias = Callable[[AnyOperation, Any, object, Terms], bool]
"""Takes the operation, its input and the answer."""
Trait: TypeAlias = Callable[[Any], bool]
"""Whether an input has it."""


def right_for(change: Callable[[Any], Input], factor: Fraction = ONE) -> Mistake:
    """The answer, times a factor, is right for a changed input."""

    def mistake(operation: AnyOperation, subject: Input, answer: object, terms: Terms) -> bool:
        changed = change(subject)
        return operation.applies(changed, terms.declared) and operation.accepts(changed, times(answer, factor), terms)

    return mistake


def scaled_by(factor: Fraction) -> Mistake:
    return right_for(lambda subject: subject, 1 / factor)


def answers_instead(other: str) -> Mistake:
    mistake = right_for(lambda subject: subject)
    return lambda _, subject, answer, terms: mistake(OPERATIONS[other], subject, answer, terms)


def times(answer: object, factor: Fraction) -> object:
    if isinstance(answer, list):
        return [times(entry, factor) for entry in answer]
    if factor == 1 or (value := read_extended(answer, "")) is INFINITY:
        return answer
    return value * factor
