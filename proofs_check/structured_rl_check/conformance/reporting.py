"""A report as text and as JSON."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import msgspec

from structured_rl.exact.enclosures import Enclosure
from structured_rl.exact.rationals import exact_text, rational, short_text
from structured_rl.witness.bound import Bound
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.engine import DEFAULTS, Settings
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations import OPERATIONS
from structured_rl_check.conformance.operations.judging import figure
from structured_rl_check.conformance.results import COLUMNS, OperationReport, Report, ShrunkFailure

if TYPE_CHECKING:
    from rich.console import Console

_HEADLINES = {
    "wrong": "wrong answer",
    "malformed": "not a valid answer",
    "error": "error",
    "hang": "no answer",
    "crash": "the process died",
}
_LONGEST = 1800
_FEW = 3
"""What a vector was written for is a hint only when little else fails."""


def replay_line(adapter: object, settings: Settings, finding: ShrunkFailure) -> str | None:
    """The command that runs the saved case again. An object that has no file cannot be named on a command line."""
    if isinstance(adapter, list | tuple):
        target = ["--", *map(str, adapter)]
    elif isinstance(adapter, str | os.PathLike):
        target = [os.fspath(adapter)]
    elif file := getattr(adapter, "__file__", None):
        target = [file]
    elif isinstance(adapter, type) and (file := getattr(sys.modules.get(adapter.__module__), "__file__", None)):
        target = [f"{file}:{adapter.__name__}"]
    else:
        target = ["ADAPTER.py"]
    options = ["--replay", str(path)] if (path := finding.replay_file or settings.replay) else []
    if rational(settings.tolerance) != DEFAULTS.tolerance:
        options += ["--tolerance", str(settings.tolerance)]
    if settings.timeout != DEFAULTS.timeout:
        options += ["--timeout", f"{settings.timeout:g}"]
    return shlex.join(["structured-rl-check", "conform", *options, *target]) if path else None


def finding_lines(result: OperationReport, finding: ShrunkFailure, replay: str | None) -> Iterator[str]:
    failure = finding.smallest
    ids = [each.case.id for each in result.failures if each.kind == failure.kind]
    yield f"{result.operation}: {_HEADLINES[failure.kind]} on {_listed(ids)}"
    rows = [
        (name, _cut(_shown(value)))
        for name, value in OPERATIONS[result.operation].arguments(failure.case.input).items()
    ]
    rows.append(("expected", _cut(_shown(finding.expected, digits=12 if "." in _shown(failure.received) else None))))
    if failure.kind in ("wrong", "malformed"):
        rows.append(("received", _cut(_shown(failure.received))))
    rows += [(name, _cut(_shown(value, digits=4))) for name, value in finding.working.items()]
    tells_of_the_case = len(ids) <= _FEW and not finding.working and failure.kind != "hang"
    optional = {
        "problem": _cut(failure.message),
        "likely cause": finding.cause,
        "shrunk from": failure.case.id,
        "case aims at": failure.case.purpose if tells_of_the_case else None,
        "model": finding.model_file,
        "not saved": finding.not_saved,
        "replay": replay,
    }
    for label, text in rows + [(label, str(value)) for label, value in optional.items() if value]:
        yield f"  {label:16}" + "\n".join(map(_printable, text.split("\n"))).replace("\n", "\n" + " " * 18)


def notes(result: OperationReport) -> Iterator[str]:
    for reason, ids in result.not_judged.items():
        yield f"{result.operation}: not judged on {_listed(ids)}: {reason}"


def print_report(report: Report, adapter: object, settings: Settings, console: "Console") -> None:
    from rich.table import Table

    def print_table(texts: Sequence[str], counts: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        table = Table(*texts, box=None, pad_edge=False)
        for heading in counts:
            table.add_column(heading, justify="right")
        for row in rows:
            has_failed = int(str(row[len(texts) + 1])) > 0
            table.add_row(*map(str, row), style="red" if has_failed else None)
        console.print()
        console.print(table)

    console.print(report.assumptions)
    print_table(COLUMNS[:2], COLUMNS[2:], [result.row for result in report.results])
    for result in report.results:
        if result.exercised:
            print_table([f"cases of {result.operation}"], ["passed", "failed"], result.exercised)
    lines = [""]
    for result in report.results:
        for finding in result.findings:
            lines += [*finding_lines(result, finding, replay_line(adapter, settings, finding)), ""]
    lines += [note for result in report.results for note in notes(result)]
    lines += [f"The known failure {pattern} matches no failure." for pattern in report.unused_known_failures]
    for reason in dict.fromkeys(report.not_tested.values()):
        lines.append(f"Not tested ({reason}): {', '.join(n for n, why in report.not_tested.items() if why == reason)}")
    lines.append(report.conclusion)
    console.print("\n".join(lines), soft_wrap=True)


def document(report: Report, adapter: object, settings: Settings) -> dict[str, object]:
    return {
        "format": 1,
        "passed": report.passed,
        "first_failure": report.first_failure,
        "adapter": msgspec.to_builtins(report.declared),
        "seed": report.seed,
        "tolerance": exact_text(report.tolerance),
        "operations": [_result_document(result) for result in report.results],
        "findings": [
            _finding_document(result, finding, replay_line(adapter, settings, finding))
            for result in report.results
            for finding in result.findings
        ],
        "not_tested": report.not_tested,
        "unused_known_failures": report.unused_known_failures,
    }


def _result_document(result: OperationReport) -> dict[str, object]:
    return {
        "operation": result.operation,
        "verdict": result.verdict,
        "passed": len(result.passed),
        "failed": [failure.case.id for failure in result.failures],
        "known": result.known,
        "not_judged": result.not_judged,
        "exercised": [each._asdict() for each in result.exercised],
    }


def _finding_document(result: OperationReport, finding: ShrunkFailure, replay: str | None) -> dict[str, object]:
    failure, subject = finding.smallest, finding.smallest.case.input
    arguments = written(OPERATIONS[result.operation].arguments(subject), exact=True)
    assert isinstance(arguments, dict)
    model = {key: arguments[key] for key in ("transitions", "rewards", "structure") if arguments.get(key)}
    return {
        "operation": result.operation,
        "kind": failure.kind,
        "case": failure.case.id,
        "arguments": arguments,
        "model": model if isinstance(subject, ModelInput) else None,
        "expected": written(finding.expected, exact=True),
        "received": _as_json(failure.received),
        "message": failure.message,
        "likely_cause": finding.cause,
        "model_file": finding.model_file and str(finding.model_file),
        "replay": replay,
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
    """Rationals are exact, unless a number of digits is given."""
    if isinstance(value, Bound) and value.is_wide:
        return f"from {figure(value.lower, 6)} to {figure(value.upper, 6)}"
    if isinstance(value, Bound | Enclosure):
        return _shown(value.upper, digits if value.lower == value.upper else digits or 12)
    if isinstance(value, Fraction) and digits:
        return figure(value, digits)
    if isinstance(value, Fraction) or type(value) is int:
        return _number(Fraction(value))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {_shown(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_shown(entry, digits) for entry in value)}]"
    return str(value)


def _number(value: Fraction) -> str:
    """A long fraction that is a double is shown as the adapter saw it."""
    if len(text := exact_text(value)) > 16 and abs(value) < 2**53 and float(value) == value:
        return repr(float(value))
    return text if len(text) <= 70 else short_text(value, 15)


def _listed(ids: Sequence[str]) -> str:
    return ", ".join(ids[:4]) + (f" and {len(ids) - 4} more" if len(ids) > 4 else "")


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _printable(text: str) -> str:
    """An adapter's text cannot send control codes to the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
