"""The verdict of a run, for a person and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from fractions import Fraction
from textwrap import indent, shorten

import msgspec

from structured_rl.display.numbers import counted, decimal, shortened
from structured_rl.display.report import Reportable, Table, Title
from structured_rl.exact.enclosures import Enclosure
from structured_rl.exact.rationals import exact_text, rational, short_text
from structured_rl.witness.bound import Bound
from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.adapters.host import DECLARATIONS
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.operations import OPERATIONS
from structured_rl_check.conformance.results import Finding, Judgement, OperationReport
from structured_rl_check.conformance.settings import Settings, matches

_COLUMNS = "operation", "verdict", "passed", "failed", "known", "declined", "not judged"
_HEADLINES = {
    "wrong": "wrong answer",
    "malformed": "not a valid answer",
    "error": "error",
    "hang": "no answer",
    "crash": "the process died",
}
_ABSENT = "not implemented"
_LONGEST = 1800


@dataclass(frozen=True, repr=False)
class Report(Reportable):
    declared: Declaration
    settings: Settings
    results: Sequence[OperationReport]

    @property
    def first_failure(self) -> str | None:
        """The earliest stage that fails. Later ones may only inherit its bug."""
        return next((result.operation for result in self.results if result.failures), None)

    @property
    def unsettled(self) -> list[str]:
        """What keeps a run without failures from being a pass."""
        reasons = [f"{result.operation} declined every case" for result in self.results if result.verdict == "declined"]
        for case in self.settings.own_cases:
            for result in self.results:
                if any(case.id in ids for ids in result.not_judged.values()):
                    reasons.append(f"{case.id} was not judged by {result.operation}")
            if not any(case.id in result.judged_ids.union(*result.not_judged.values()) for result in self.results):
                reasons.append(f"{case.id} was declined, or is outside the adapter's domain or the chosen cases")
        return reasons

    @property
    def passed(self) -> bool:
        return not (self.first_failure or self.unsettled)

    @property
    def conclusion(self) -> str:
        if self.first_failure:
            return f"Failed. The first stage that fails is {self.first_failure}."
        if self.unsettled:
            return f"Not passed: {'; '.join(self.unsettled)}."
        declined = sum(len(result.declined) for result in self.results)
        return f"Passed, with {counted(declined, 'case')} declined." if declined else "Passed."

    @property
    def not_tested(self) -> dict[str, str]:
        """Why, for each operation that has no result."""
        missing = (name for name in OPERATIONS if all(result.operation != name for result in self.results))
        return {name: "no chosen case applies" if name in self.declared.operations else _ABSENT for name in missing}

    @property
    def unused_known_failures(self) -> list[str]:
        known = [(result.operation, case) for result in self.results for case in result.known]
        return [each for each in self.settings.known_failures if not any(matches([each], *ids) for ids in known)]

    def report(self) -> Iterator[Title | Table | str]:
        declared, tolerance = self.declared, decimal(rational(self.settings.tolerance), 3)
        variant = f", {declared.del_variant}" if {"del_action", "del_run"} & set(declared.operations) else ""
        adapter = f"{declared.arithmetic} arithmetic, domain {declared.domain}{variant}"
        yield from (f"{adapter}, tolerance {tolerance}, seed {self.settings.seed}", "")
        yield Table(_COLUMNS, [(each.operation, each.verdict, *map(str, each.counts)) for each in self.results])
        for result in self.results:
            if result.exercised:
                rows = [(label, str(passed), str(failed)) for label, passed, failed in result.exercised]
                yield from ("", Table((f"cases of {result.operation}", "passed", "failed"), rows))
            for finding in result.findings:
                yield from ("", *_finding_lines(result, finding, declared.arithmetic == "exact"))
        yield ""
        yield from self._notes()
        yield Title(self.conclusion)

    def _notes(self) -> Iterator[str]:
        for result in self.results:
            yield from unjudged_lines(result)
        if self.first_failure == "del_run":
            yield "A learner is held to Algorithm 1. The kit gives no verdict on whole learners other than DEL."
        yield from (f"The known failure {pattern} matches no failure." for pattern in self.unused_known_failures)
        if names := self.declared.unmatched:
            yield _printable(f"Public names that match no operation: {shortened(_likeliest_slips_first(names))}")
        idle = [name for name, why in self.not_tested.items() if why != _ABSENT]
        if idle and not (self.settings.only or self.settings.replay):
            yield f"No case applies to {shortened(idle)}."
        if absent := len(OPERATIONS) - len(self.declared.operations):
            yield f"Not tested: {counted(absent, 'operation')} that the adapter lacks."

    def document(self) -> dict[str, object]:
        return {
            "format": 1,
            "passed": self.passed,
            "first_failure": self.first_failure,
            "unsettled": self.unsettled,
            "adapter": msgspec.to_builtins(self.declared),
            "seed": self.settings.seed,
            "tolerance": exact_text(rational(self.settings.tolerance)),
            "operations": [_result_document(result) for result in self.results],
            "findings": [_finding_document(result, each) for result in self.results for each in result.findings],
            "not_tested": self.not_tested,
            "unused_known_failures": self.unused_known_failures,
        }

    def __repr__(self) -> str:
        lines = []
        for result in self.results:
            lines.append(repr(result))
            for finding in result.findings:
                lines.append(f"  {finding.smallest.case.id}: {shorten(finding.smallest.message, 200)!r}")
                lines += [f"  likely cause: {finding.cause}"] if finding.cause else []
        return "\n".join([*lines, self.conclusion])


def _finding_lines(result: OperationReport, finding: Finding, exact: bool) -> Iterator[str]:
    failure = finding.smallest
    yield f"{result.operation}: {_HEADLINES[failure.kind]} on {_listed([each.case.id for each in finding.alike])}"
    arguments = OPERATIONS[result.operation].arguments(failure.case.input)
    rows: dict[str, object] = {name: _shown(value) for name, value in arguments.items()}
    rows["expected"] = _shown(finding.expected, digits=None if exact else 12)
    if failure.wrong:
        rows["received"] = None if result.operation == "del_run" else _shown(failure.received)
        rows |= {name: _shown(value, digits=4) for name, value in failure.wrong.working().items()}
    worst = max(*finding.alike, failure, key=_error)
    where = worst.case.id if worst in finding.alike else "this case"
    rows |= {
        "problem": failure.message,
        "largest error": _error(worst) and f"{decimal(_error(worst), 3)}, on {where}",
        "likely cause": finding.cause,
        "in common": "\n".join(finding.shared),
        "shrunk from": failure.case.id,
        "model": finding.model_file,
        "not saved": finding.not_saved,
        "replay": finding.replay,
    }
    for label, value in rows.items():
        if value:
            text = _printable(str(value)[:_LONGEST]) + "…" * (len(str(value)) > _LONGEST)
            yield f"  {label:16}{indent(text, ' ' * 18).lstrip()}"


def unjudged_lines(result: OperationReport) -> Iterator[str]:
    for reason, ids in result.not_judged.items():
        yield f"{result.operation}: not judged on {_listed(ids)}: {reason}"
    if result.declined:
        yield f"{result.operation}: declined {_listed(result.declined)}"


def _likeliest_slips_first(names: Sequence[str]) -> list[str]:
    known = {name.lower(): name for name in (*OPERATIONS, *DECLARATIONS)}
    near = {name: get_close_matches(name.lower(), known, 1, cutoff=0.75) for name in names}
    slips = [f"{name} (like {known[near[name][0]]})" for name in names if near[name] and name not in OPERATIONS]
    namesakes = [f"{name} (with other arguments)" for name in names if name in OPERATIONS]
    return [*namesakes, *slips, *(name for name in names if not near[name])]


def _error(failure: Judgement) -> Fraction:
    return failure.wrong.error if failure.wrong else Fraction(0)


def _result_document(result: OperationReport) -> dict[str, object]:
    return {
        "operation": result.operation,
        "verdict": result.verdict,
        "passed": len(result.passed),
        "failed": [failure.case.id for failure in result.failures],
        "known": result.known,
        "declined": result.declined,
        "not_judged": result.not_judged,
        "exercised": [each._asdict() for each in result.exercised],
    }


def _finding_document(result: OperationReport, finding: Finding) -> dict[str, object]:
    failure, largest = finding.smallest, max(map(_error, [finding.smallest, *finding.alike]))
    arguments = written(OPERATIONS[result.operation].arguments(failure.case.input), exact=True)
    assert isinstance(arguments, dict)
    model = {key: arguments[key] for key in ("transitions", "rewards", "structure") if arguments.get(key)}
    return {
        "operation": result.operation,
        "kind": failure.kind,
        "case": failure.case.id,
        "arguments": arguments,
        "model": model if "transitions" in model else None,
        "expected": written(finding.expected, exact=True),
        "received": _as_json(failure.received),
        "message": failure.message,
        "largest_error": decimal(largest) if largest else None,
        "likely_cause": finding.cause,
        "in_common": finding.shared,
        "model_file": finding.model_file and str(finding.model_file),
        "replay": finding.replay,
    }


def _as_json(value: object) -> object:
    """What a strict parser reads back: the adapter's decimals, NaN and long integers become strings."""
    if isinstance(value, list):
        return list(map(_as_json, value))
    if isinstance(value, dict):
        return {key: _as_json(entry) for key, entry in value.items()}
    if type(value) is int and abs(value) >= 2**53:
        return exact_text(value)
    return str(value) if isinstance(value, Decimal | float) else value


def _shown(value: object, digits: int | None = None) -> str:
    """Rationals are exact, unless a number of digits is given. A long one that is a double is as the adapter saw it."""
    if isinstance(value, Bound) and value.is_wide:
        return f"from {decimal(value.lower)} to {decimal(value.upper)}"
    if isinstance(value, Bound | Enclosure):
        return _shown(value.upper, digits if value.lower == value.upper else digits or 12)
    if isinstance(value, Fraction) and digits:
        return decimal(value, digits)
    if isinstance(value, Fraction) or type(value) is int:
        value = Fraction(value)
        if value.denominator > 2**16 and abs(value) < 2**53 and float(value) == value:
            return repr(float(value))
        return text if len(text := exact_text(value)) <= 70 else short_text(value, 15)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_shown(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_shown(entry, digits) for entry in value)}]"
    return str(value)


def _listed(ids: Sequence[str]) -> str:
    return ", ".join(ids[:4]) + (f" and {len(ids) - 4} more" if len(ids) > 4 else "")


def _printable(text: str) -> str:
    """An adapter's text cannot send control codes to the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text)
