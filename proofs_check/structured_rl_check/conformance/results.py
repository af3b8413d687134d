"""What a run found, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.inputs.base import Case


@dataclass(frozen=True)
class Outcome:
    case: Case
    kind: str
    """One of "right", "wrong", "malformed", "error", "hang" and "crash"."""
    message: str
    received: object = None


@dataclass(frozen=True)
class Finding:
    """The failures of one kind in one operation, shown by the smallest input that was found."""

    smallest: Outcome
    """Its case keeps the id of the one that it was shrunk from."""
    expected: object
    cause: str | None
    replay_file: Path | None = None
    model_file: Path | None = None
    not_saved: str | None = None
    """Why, if saving failed. The finding matters more than its file, so that is no error."""


@dataclass
class Result:
    """One operation's cases. Known failures and cases that were not judged are ids."""

    operation: str
    passed: list[Outcome] = field(default_factory=list)
    failures: list[Outcome] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    not_judged: dict[str, list[str]] = field(default_factory=dict)
    """By reason."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def case_ids(self) -> set[str]:
        return {outcome.case.id for outcome in (*self.passed, *self.failures)}.union(
            self.known, *self.not_judged.values()
        )

    @property
    def verdict(self) -> str:
        return "fail" if self.failures else "known failure" if self.known else "pass" if self.passed else "not tested"


@dataclass(frozen=True)
class Report:
    declared: Declaration
    seed: int
    tolerance: Fraction
    results: Sequence[Result]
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

    def __repr__(self) -> str:
        lines = []
        for result in self.results:
            lines.append(
                f"{result.operation}: {result.verdict}, {len(result.passed)} passed, {len(result.failures)} failed"
            )
            for finding in result.findings:
                lines.append(f"  {finding.smallest.case.id}: {finding.smallest.message!r}")
                lines += [f"  likely cause: {finding.cause}"] if finding.cause else []
        return "\n".join([*lines, self.conclusion])
