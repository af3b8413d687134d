"""The likely cause of a failure: a known mistake that gives these very answers, or what the failing inputs share."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from structured_rl.exact.rationals import ONE
from structured_rl_check.conformance.diagnosis import decisions, information, models, other_solvers
from structured_rl_check.conformance.diagnosis.mistakes import scaled_by
from structured_rl_check.conformance.inputs.history_input import HistoryInput
from structured_rl_check.conformance.operations import AnyOperation
from structured_rl_check.conformance.operations.judging import Terms
from structured_rl_check.conformance.results import Judgement

_SAMPLE = 12
_LARGEST = 30
"""Each mistake costs an exact solution, which past this many states is no longer instant."""
_INEXACT = "the answers are only nearly right: there is a float or a rounding inside", scaled_by(ONE)


def likely_cause(
    operation: AnyOperation, failures: Sequence[Judgement], passes: Sequence[Judgement], terms: Terms
) -> str | None:
    """The first failure is the shrunk one. It matches many mistakes by chance, so others must match too."""
    shrunk, *originals = failures
    if operation.subject is HistoryInput:
        variant = terms.declared.del_variant
        if shrunk.kind == "wrong" and (cause := decisions.other_feasible_set([*originals, *passes], variant)):
            return cause
        return decisions.likely_clause(originals, passes, variant)
    if shrunk.kind == "wrong" and shrunk.case.input.size[0] <= _LARGEST:
        sample = [each for each in (*_spread(failures), *_spread(passes)) if each.case.input.size[0] <= _LARGEST]
        if cause := _known_mistake(operation, sample, terms):
            return cause
    if shrunk.kind == "hang" and operation.name == "optimistic_gain":
        return "the iteration may never meet its stopping rule, which should test the span of a sweep's change"
    if not passes or len(originals) < 2:
        return None
    traits = (trait for module in (models, information, other_solvers) for trait in module.traits(operation.name))
    return next((cause for cause, has in traits if all(has(each.case.input) for each in originals)), None)


def _known_mistake(operation: AnyOperation, sample: Sequence[Judgement], terms: Terms) -> str | None:
    mistakes = [_INEXACT] if terms.exact else []
    for module in models, information, other_solvers:
        mistakes += module.mistakes(operation.name)
    in_floats = replace(terms, declared=structs.replace(terms.declared, arithmetic="float"))
    for cause, mistake in mistakes:
        if all(mistake(operation, each.case.input, each.received, in_floats) for each in sample):
            return cause
    return None


def _spread(judgements: Sequence[Judgement]) -> Sequence[Judgement]:
    return judgements[:: 1 + len(judgements) // _SAMPLE]
