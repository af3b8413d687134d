"""What a run found, as data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from structured_rl.display.old import html_table
from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.inputs.simplifying import Case
from structured_rl_check.conformance.operations.judging import figure

COLUMNS = "operation", "verdict", "passed", "failed", "known", "not judged"


@dataclass(frozen=True)
class Judgement:
    case: Case
    kind: str
    """One of "right", "wrong", "malformed", "error", "hang" and "crash"."""
    message: str
    received: object = None


@dataclass(frozen=True)
class ShrunkFailure:
    """The failures of one kind in one operation, shown by the smallest input that was found."""

    smallest: Judgement
    """Its case keeps the id of the one that it was shrunk from."""
    expected: object
    cause: str | None
    working: Mapping[str, object]
    """The reference's quantities on the way to its answer."""
    replay_file: Path | None = None
    model_file: Path | None = None
    not_saved: str | None = None
    """Why, if saving failed. The finding matters more than its file, so that is no error."""


class Exercised(NamedTuple):
    """The cases of one branch of Algorithm 1, or of one kind."""

    label: str
    passed: int
    failed: int


@dataclass(repr=False)
class OperationReport:
    """One operation's cases. Known failures and cases that were not judged are ids."""

    operation: str
    passed: list[Judgement] = field(default_factory=list)
    failures: list[Judgement] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    not_judged: dict[str, list[str]] = field(default_factory=dict)
    """By reason."""
    findings: list[ShrunkFailure] = field(default_factory=list)
    exercised: list[Exercised] = field(default_factory=list)

    @property
    def case_ids(self) -> set[str]:
        judged = {judgement.case.id for judgement in (*self.passed, *self.failures)}
        return judged.union(self.known, *self.not_judged.values())

    @property
    def verdict(self) -> str:
        if self.failures:
            return "fail"
        if self.known:
            return "known failure"
        return "pass" if self.passed else "not tested"

    @property
    def row(self) -> tuple[str, ...]:
        """Its entries under `COLUMNS`."""
        counts = len(self.passed), len(self.failures), len(self.known), sum(map(len, self.not_judged.values()))
        return self.operation, self.verdict, *map(str, counts)

    @property
    def remarks(self) -> Iterator[str]:
        for finding in self.findings:
            yield f"{finding.smallest.case.id}: {shorten(finding.smallest.message, 200, placeholder='…')!r}"
            if finding.cause:
                yield "likely cause: " + finding.cause.replace("\n", "; ")

    def __repr__(self) -> str:
        head = f"{self.operation}: {self.verdict}, {len(self.passed)} passed, {len(self.failures)} failed"
        return "\n  ".join([head, *self.remarks])


@dataclass(frozen=True)
class Report:
    declared: Declaration
    seed: int
    tolerance: Fraction
    results: Sequence[OperationReport]
    not_tested: Mapping[str, str]
    """Why, for each operation that has no result, and each model of the user's that no operation saw."""
    unused_known_failures: Sequence[str]

    @property
    def first_failure(self) -> str | None:
        """The earliest stage that fails. Later ones may only inherit its bug."""
        return next((result.operation for result in self.results if result.failures), None)

    @property
    def passed(self) -> bool:
        return self.first_failure is None

    @property
    def conclusion(self) -> str:
        return "Passed." if self.passed else f"Failed. The first stage that fails is {self.first_failure}."

    @property
    def assumptions(self) -> str:
        declared = self.declared
        variant = f", {declared.del_variant}" if "del_action" in declared.operations else ""
        adapter = f"{declared.arithmetic} arithmetic, domain {declared.domain}{variant}"
        return f"{adapter}, tolerance {figure(self.tolerance)}, seed {self.seed}"

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self.results), self.conclusion])

    def _repr_html_(self) -> str:
        notes = [f"{result.operation}, {remark}" for result in self.results for remark in result.remarks]
        notes.append(f"Judged with {self.assumptions}, and Bernoulli rewards wherever their law matters.")
        tables = [html_table(self.conclusion, COLUMNS, [result.row for result in self.results], notes)]
        for result in self.results:
            if result.exercised:
                tables.append(html_table(result.operation, ("cases", "passed", "failed"), result.exercised))
        return "".join(tables)
