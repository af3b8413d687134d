"""Checking claims, and showing the results as a report and as JSON."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace

from structured_rl.display.numbers import counted, decimal
from structured_rl.display.report import Report, Reportable, Table, Title
from structured_rl.exact.rationals import exact_text
from structured_rl.search.progress import Progress, silent
from structured_rl_check.claims import DEFAULT_EXAMPLES
from structured_rl_check.claims.catalogue import select
from structured_rl_check.claims.claim import ERRATA, VERDICTS, Algebra, Asymptotic, Claim, Proved, Refuted, Sampled
from structured_rl_check.claims.running import (
    ClaimFailure,
    ClaimResult,
    generated_cases,
    plan,
    run_batches,
    unconfirmed_proofs,
)
from structured_rl_check.claims.sampling import value_lines


@dataclass(frozen=True, repr=False)
class ClaimsReport(Reportable):
    """What one run found."""

    claims: Sequence[Claim]
    results: Mapping[str, ClaimResult]
    """By id."""
    examples: int
    seed: int
    rechecked: bool
    """Whether Coq ran. A claim then passes only if Coq confirms its theorems."""

    @property
    def failures(self) -> dict[str, ClaimFailure]:
        return {name: result.failure for name, result in self.results.items() if result.failure}

    @property
    def passed(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.passed

    def document(self) -> dict[str, object]:
        """What `--json` prints."""
        return {
            "examples": self.examples,
            "seed": self.seed,
            "passed": self.passed,
            "rechecked": self.rechecked,
            "claims": [description(claim) | _measures(claim, self.results[claim.id]) for claim in self.claims],
        }

    def report(self, recheck_option: str = "recheck=True") -> Report:
        """Failures come first, as a notebook cuts a long table."""
        ordered = sorted(self.claims, key=lambda claim: claim.id not in self.failures)
        yield Table(["Claim", "§", "Verdict", "Cases", "Nontrivial", "Slack", "Check"], map(self._row, ordered))
        yield ""
        for claim in self.claims:
            if failure := self.failures.get(claim.id):
                yield from _failure_notes(claim, failure)
        yield from self._coq_notes(recheck_option)
        yield Title(self.summary())

    def _row(self, claim: Claim) -> list[str]:
        result = self.results[claim.id]
        counts = result.counts
        cases = [f"{counts.cases:,}", f"{counts.nontrivial:,}"] if counts.cases else ["", ""]
        slack = "" if counts.least_slack is None else decimal(counts.least_slack, 2)
        status = "none" if isinstance(claim, Asymptotic) else "passed"
        return [claim.id, claim.section, claim.label, *cases, slack, "FAILED" if result.failure else status]

    def _coq_notes(self, recheck_option: str) -> Iterator[str]:
        if self.rechecked:
            yield "The Coq theorems were rechecked in this run."
        elif any(claim.theorems for claim in self.claims):
            yield f"The Coq theorems were not rechecked in this run; {recheck_option} does that."

    def summary(self) -> str:
        generated = sum(generated_cases(claim, self.results[claim.id]) for claim in self.claims)
        cases = counted(generated, "generated case")
        undecided = [f"{n:,} of {name}" for name, result in self.results.items() if (n := result.counts.undecided)]
        if undecided:
            cases += f" (undecided: {', '.join(undecided)})"
        ending = "Every check passed." if self.passed else f"FAILED: {', '.join(self.failures)}"
        return f"{census(self.claims, self.failures)}. {cases}. {ending}"

    def __repr__(self) -> str:
        return f"<{' '.join([self.summary(), *self._coq_notes('recheck=True')])}>"


def check_claims(
    *names: str,
    examples: int = DEFAULT_EXAMPLES,
    seed: int = 0,
    recheck: bool = False,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> ClaimsReport:
    """Run the claims with these ids, sections or verdicts, or all of them. `recheck` also runs Coq."""
    claims = select(names)
    batches = plan(claims, examples, seed)
    to_recheck = [claim for claim in claims if recheck and claim.theorems]
    unconfirmed = unconfirmed_proofs(to_recheck, progress) if to_recheck else {}
    results = run_batches(batches, executor, progress)
    for name, failure in unconfirmed.items():
        results[name] = replace(results[name], failure=results[name].failure or failure)
    return ClaimsReport(claims, results, examples, seed, rechecked=bool(to_recheck))


def census(claims: Sequence[Claim], failed: Collection[str] = ()) -> str:
    """Such as "3 claims: 1 proved, 2 refuted (1 typo, 1 caveat)". A claim that failed has no verdict."""
    verdicts = Counter(claim.verdict for claim in claims if claim.id not in failed)
    labels = Counter(claim.label for claim in claims if claim.id not in failed)
    errata = ", ".join(counted(labels[erratum], erratum) for erratum in ERRATA if labels[erratum])
    parts = {verdict: f"{verdicts[verdict]} {verdict}" for verdict in VERDICTS if verdicts[verdict]}
    if errata:
        parts["refuted"] += f" ({errata})"
    failures = [f"{len(failed)} failed"] if failed else []
    return f"{counted(len(claims), 'claim')}: {', '.join([*parts.values(), *failures])}"


def description(claim: Claim) -> dict[str, object]:
    return {
        "id": claim.id,
        "verdict": claim.verdict,
        "section": claim.section,
        "place": claim.place,
        "statement": claim.text,
        "hypotheses": claim.given,
        "theorems": list(claim.theorems) or None,
        "tested": claim.tested if isinstance(claim, Proved) else None,
        "assumes": list(claim.assumes) if isinstance(claim, Algebra) else None,
        "twin": claim.twin if isinstance(claim, Sampled) else None,
        "erratum": claim.erratum if isinstance(claim, Refuted) else None,
        "paper": claim.paper if isinstance(claim, Refuted) else None,
        "corrected": claim.corrected if isinstance(claim, Refuted) else None,
        "ingredients": list(claim.ingredients) if isinstance(claim, Asymptotic) else None,
    }


def explanation(claim: Claim, result: ClaimResult | None = None) -> Iterator[str]:
    """The statement in full, with the facts that were checked or the evidence that was gathered."""
    erratum = f", {claim.erratum}" if isinstance(claim, Refuted) else ""
    verdict = f"FAILED, although listed as {claim.verdict}" if result and result.failure else claim.verdict
    yield f"{claim.id}: {verdict}{erratum} (Section {claim.section}, {claim.place})"
    yield f"  {claim.text}"
    yield f"  Given: {claim.given}"
    if isinstance(claim, Proved):
        yield f"  Proved in Coq, for finitely many reward values: {', '.join(claim.theorems)}"
        yield f"  Tested in Python: {claim.tested}"
    if isinstance(claim, Algebra) and claim.assumes:
        yield f"  Assumes: {' '.join(claim.assumes)}"
    if isinstance(claim, Sampled):
        yield f"  False twin: {claim.twin}"
    if isinstance(claim, Refuted):
        if claim.theorems:
            yield f"  Refuted in Coq: {', '.join(claim.theorems)}"
        yield f"  The paper: {claim.paper}"
        yield f"  What holds instead: {claim.corrected}"
    if isinstance(claim, Asymptotic):
        yield f"  Finite ingredients: {', '.join(claim.ingredients)}"
    heading = "Evidence only" if isinstance(claim, Asymptotic) else "Checked"
    for note in result.notes if result else ():
        yield f"  {heading}: {note}"


def _failure_notes(claim: Claim, failure: ClaimFailure) -> Iterator[str]:
    yield f"FAILED {claim.id}: {failure.reason}"
    yield f"  {claim.text}"
    yield from (f"  {line}" for line in value_lines(failure.values))
    yield f"  Replay: {failure.replay}"
    yield ""


def _measures(claim: Claim, result: ClaimResult) -> dict[str, object]:
    counts = result.counts
    return {
        "passed": result.failure is None,
        "cases": counts.cases,
        "nontrivial": counts.nontrivial,
        "undecided": counts.undecided,
        "least_slack": None if counts.least_slack is None else exact_text(counts.least_slack),
        "twin_refuted": counts.twin_refuted if isinstance(claim, Sampled) else None,
        "notes": list(result.notes),
        "failure": asdict(result.failure) if result.failure else None,
    }
