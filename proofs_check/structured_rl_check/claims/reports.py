"""Claims and their results, as JSON and as text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

from structured_rl.exact.rationals import exact_text
from structured_rl_check.claims.claim import VERDICTS, Asymptotic, Claim, Proved, Refuted, Sampled
from structured_rl_check.claims.evidence import lines
from structured_rl_check.claims.running import Failure, Result

COLUMNS = "Claim", "§", "Verdict", "Cases", "Nontrivial", "Slack", "Check"


def description(claim: Claim) -> dict[str, object]:
    return {
        "id": claim.id,
        "verdict": claim.verdict,
        "section": claim.section,
        "place": claim.place,
        "statement": claim.text,
        "hypotheses": claim.given,
        "assumes": list(claim.assumes) if isinstance(claim, Proved) else None,
        "twin": claim.twin if isinstance(claim, Sampled) else None,
        "corrected": claim.corrected if isinstance(claim, Refuted) else None,
        "ingredients": list(claim.ingredients) if isinstance(claim, Asymptotic) else None,
    }


def entry(claim: Claim, result: Result) -> dict[str, object]:
    tally = result.tally
    return description(claim) | {
        "passed": result.failure is None,
        "cases": tally.cases,
        "nontrivial": tally.nontrivial,
        "undecided": tally.undecided,
        "least_slack": None if tally.least_slack is None else exact_text(tally.least_slack),
        "twin_refuted": tally.twin_refuted if isinstance(claim, Sampled) else None,
        "notes": list(result.notes),
        "failure": asdict(result.failure) if result.failure else None,
    }


def row(claim: Claim, result: Result) -> list[str]:
    tally = result.tally
    counts = [f"{count:,}" if tally.cases else "" for count in (tally.cases, tally.nontrivial)]
    slack = "" if tally.least_slack is None else f"{float(tally.least_slack):.2g}"
    status = "FAILED" if result.failure else "none" if isinstance(claim, Asymptotic) else "passed"
    return [claim.id, claim.section, claim.verdict, *counts, slack, status]


def explanation(claim: Claim, notes: Sequence[str] = ()) -> Iterator[str]:
    """The statement in full, with the steps that were checked or the evidence that was gathered."""
    yield f"{claim.id}: {claim.verdict} (Section {claim.section}, {claim.place})"
    yield f"  {claim.text}"
    yield f"  Given: {claim.given}"
    if isinstance(claim, Proved) and claim.assumes:
        yield f"  Assumes: {' '.join(claim.assumes)}"
    if isinstance(claim, Sampled):
        yield f"  False twin: {claim.twin}"
    if isinstance(claim, Refuted):
        yield f"  Corrected by: {claim.corrected}"
    if isinstance(claim, Asymptotic):
        yield f"  Finite ingredients: {', '.join(claim.ingredients)}"
    yield from (f"  {'Evidence only' if isinstance(claim, Asymptotic) else 'Checked'}: {note}" for note in notes)


def complaint(claim: Claim, failure: Failure) -> Iterator[str]:
    yield f"FAILED {claim.id}: {failure.reason}"
    yield f"  {claim.text}"
    yield from (f"  {line}" for line in lines(failure.values))
    yield f"  Replay: {failure.replay}"


def summary(claims: Sequence[Claim], results: Mapping[str, Result]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    kinds = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    generated = sum(results[claim.id].tally.cases for claim in claims if isinstance(claim, Sampled))
    failed = [name for name, result in results.items() if result.failure]
    undecided = [f"{result.tally.undecided:,} of {name}" for name, result in results.items() if result.tally.undecided]
    cases = f"{generated:,} generated cases" + (f" (undecided: {', '.join(undecided)})" if undecided else "")
    ending = f"FAILED: {', '.join(failed)}" if failed else "Every check passed."
    return f"{len(claims)} claim{'s' * (len(claims) != 1)}: {kinds}. {cases}. {ending}"
