"""What a run found about one operation, as data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from structured_rl_check.conformance.inputs.simplifying import Case
from structured_rl_check.conformance.operations.judging import Wrong


@dataclass(frozen=True)
class Judgement:
    case: Case
    kind: str
    """One of "right", "wrong", "malformed", "error", "hang" and "crash"."""
    message: str
    received: object = None
    wrong: Wrong | None = None
    as_integers: bool = False
    """The case failed only once its rewards were sent as integers."""


@dataclass
class Finding:
    """The failures of one kind in one operation, shown by the smallest input that was found."""

    smallest: Judgement
    """Its case keeps the id of the one that it was shrunk from."""
    alike: Sequence[Judgement]
    expected: object
    cause: str | None = None
    """A mistake that reproduces the adapter's answers."""
    shared: Sequence[str] = ()
    """What holds of all these failures, and of few passes."""
    replay: str | None = None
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
    """One operation's cases. Those that neither passed nor failed are ids."""

    operation: str
    passed: list[Judgement] = field(default_factory=list)
    failures: list[Judgement] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    not_judged: dict[str, list[str]] = field(default_factory=dict)
    """By reason."""
    findings: list[Finding] = field(default_factory=list)
    exercised: list[Exercised] = field(default_factory=list)

    @property
    def judged_ids(self) -> set[str]:
        return {judgement.case.id for judgement in (*self.passed, *self.failures)}.union(self.known)

    @property
    def counts(self) -> tuple[int, ...]:
        not_judged = sum(map(len, self.not_judged.values()))
        return len(self.passed), len(self.failures), len(self.known), len(self.declined), not_judged

    @property
    def verdict(self) -> str:
        if self.failures:
            return "fail"
        if self.known:
            return "known failure"
        if self.passed:
            return "pass"
        return "declined" if self.declined else "not tested"

    def __repr__(self) -> str:
        declined = f", {len(self.declined)} declined" if self.declined else ""
        return f"{self.operation}: {self.verdict}, {len(self.passed)} passed, {len(self.failures)} failed{declined}"
