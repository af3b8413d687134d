"""Cases as plain JSON: the exported vectors, and each saved failure."""

import json
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Literal

import msgspec

from structured_rl.errors import InputError
from structured_rl.exact.enclosures import Enclosure
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import exact_text
from structured_rl.formats.files import UnreadableFile, read_json
from structured_rl.formats.results import ends_document
from structured_rl.witness.bound import Bound
from structured_rl_check.conformance.adapters.contract import Declaration, Variant
from structured_rl_check.conformance.auditing import allowed_actions
from structured_rl_check.conformance.cases.stored import stored_histories
from structured_rl_check.conformance.cases.vectors import vectors
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.inputs.simplifying import Case
from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation


class _Entry(msgspec.Struct):
    id: str
    operation: str
    arguments: dict[str, object]
    purpose: str = ""


class _File(msgspec.Struct):
    format: Literal[1]
    vectors: list[_Entry]


def written(value: object, exact: bool) -> object:
    """Rationals are strings and irrationals intervals, or else both are the nearest double."""
    if isinstance(value, Fraction):
        return exact_text(value) if exact else value.numerator / value.denominator
    if isinstance(value, list | tuple):
        return [written(entry, exact) for entry in value]
    if isinstance(value, Enclosure | Bound):
        if not exact or value.lower == value.upper:
            return written((value.lower + value.upper) / 2, exact)
        return ends_document(value.lower, value.upper)
    if isinstance(value, Mapping):
        return {key: written(entry, exact) for key, entry in value.items()}
    return "inf" if value is INFINITY else value


def entry(operation: AnyOperation, case: Case, declared: Declaration, exact: bool = True) -> dict[str, object]:
    return {
        "id": case.id,
        "operation": operation.name,
        "purpose": case.purpose,
        "domain": case.input.domain if isinstance(case.input, ModelInput) else None,
        "arguments": written(operation.arguments(case.input), exact),
        "expected": written(operation.expected(case.input, declared), exact),
    }


def exported(floats: bool) -> Iterator[dict[str, object]]:
    """Each vector under each operation that applies. With `floats`, the answers are those of the rounded inputs."""
    declared = Declaration((), structures=("lipschitz", "known-rewards", "known-transitions"))
    for operation in OPERATIONS.values():
        for case in vectors():
            subject = case.input.in_doubles() if floats else case.input
            if isinstance(subject, operation.subject) and operation.applies(subject, declared):
                yield entry(operation, Case(case.id, case.purpose, subject), declared, not floats)


def exported_histories(variant: Variant, floats: bool) -> Iterator[dict[str, object]]:
    """The stored cases of `del_action`, each with all the actions that are right."""
    declared = Declaration((), del_variant=variant)
    for case in stored_histories(variant):
        assert isinstance(case.input, HistoryInput)
        allowed = allowed_actions(case.input.decision(variant))
        yield entry(OPERATIONS["del_action"], case, declared, not floats) | {"allowed": allowed}


def to_text(entries: Iterable[Mapping[str, object]]) -> str:
    """One vector a line, after the rule by which each operation's answers are right."""
    entries = list(entries)
    rules = {name: OPERATIONS[name].returns for name in dict.fromkeys(str(each["operation"]) for each in entries)}
    head = json.dumps(rules, ensure_ascii=False, indent=1)
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in entries)
    return f'{{"format": 1,\n"right_answers": {head},\n"vectors": [\n{lines}\n]}}\n'


def read_cases(path: Path) -> list[tuple[str, Case]]:
    """Each operation with its case. Answers are found afresh, so the file's `expected` is not read."""
    try:
        entries = msgspec.convert(read_json(path), _File).vectors
    except msgspec.ValidationError as cause:
        raise UnreadableFile(f"{path} is not a file of cases in format 1: {cause}") from None
    return [(each.operation, _case(each, path)) for each in entries]


def _case(each: _Entry, path: Path) -> Case:
    try:
        if (operation := OPERATIONS.get(each.operation)) is None:
            raise InputError(f"there is no operation {each.operation!r}")
        if set(each.arguments) != set(operation.parameters):
            raise InputError(f"the arguments of {operation.name} are {', '.join(operation.parameters)}")
        return Case(each.id, each.purpose, operation.subject.from_fields(each.arguments))
    except (InputError, msgspec.ValidationError) as cause:
        raise UnreadableFile(f"{path}, case {each.id}: {cause}") from None
