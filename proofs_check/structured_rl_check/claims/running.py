"""Running claims in independent batches. A result depends on the examples and the seed, but not on the workers."""

import threading
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from math import ceil

from structured_rl.errors import InvalidNumber
from structured_rl.search.progress import Progress, silent
from structured_rl.simulation.executors import InProcess, as_finished
from structured_rl_check.claims.catalogue import CLAIMS
from structured_rl_check.claims.claim import Asymptotic, Claim, Exhausted, Facts, Grid, Sampled
from structured_rl_check.claims.sampling import CaseCounts, printable, refutes_twin, sample
from structured_rl_check.coq import development

BATCH_SIZE = 500
"""Each batch has its own seed, so replaying a failure never takes more examples than this."""
MAX_EXAMPLES = 10**6
_SEED_STRIDE = 1_000_003
_EXTRA_CASES = 10, 20, 40, 80, 160
"""A run with too few nontrivial cases draws these in turn, so that a short one does not fail by bad luck."""
_ONE_AT_A_TIME = threading.Lock()
"""A Dask worker may run batches in threads, and FLINT's precision is shared."""


@dataclass(frozen=True)
class Batch:
    claim: str
    examples: int
    seed: int

    @property
    def command(self) -> str:
        return f"structured-rl-check claims {self.claim} --examples {self.examples} --seed {self.seed}"


@dataclass(frozen=True)
class ClaimFailure:
    reason: str
    replay: str
    values: Mapping[str, object] = field(default_factory=dict)
    """The shrunk case as JSON values. Each model is a whole model file."""


@dataclass(frozen=True)
class ClaimResult:
    counts: CaseCounts
    failure: ClaimFailure | None = None
    notes: Sequence[str] = ()
    """The facts that were checked, or the evidence for a limit."""


def plan(claims: Sequence[Claim], examples: int, seed: int) -> list[Batch]:
    if not 1 <= examples <= MAX_EXAMPLES:
        raise InvalidNumber(f"the number of examples must be from 1 to {MAX_EXAMPLES:,}, not {examples}")
    return [
        Batch(claim.id, min(BATCH_SIZE, examples - done), seed + index * _SEED_STRIDE)
        for index, done in enumerate(range(0, examples, BATCH_SIZE))
        for claim in claims
        if index == 0 or isinstance(claim, Sampled)
    ]


def run_batches(
    batches: Sequence[Batch], executor: Executor | None = None, progress: Progress = silent
) -> dict[str, ClaimResult]:
    """The result of each claim, by id."""
    finished: dict[Batch, ClaimResult] = {}
    generated = 0
    failed = ""
    for batch, result in as_finished(executor or InProcess(), run_batch, batches):
        finished[batch] = result
        generated += generated_cases(CLAIMS[batch.claim], result)
        if result.failure:
            failed = f"; FAILED: {batch.command}"
        done = f"{len(finished)} of {len(batches)} batches and {generated:,} generated cases"
        progress(f"{done}; finished {batch.claim}{failed}")
    parts: dict[str, list[ClaimResult]] = {}
    for batch in batches:
        parts.setdefault(batch.claim, []).append(finished[batch])
    return {name: _merged(results) for name, results in parts.items()}


def run_batch(batch: Batch) -> ClaimResult:
    with _ONE_AT_A_TIME, warnings.catch_warnings():
        # Dask's own threads use the `random` module, and Hypothesis would blame our strategies.
        warnings.filterwarnings("ignore", "Do not use the `random` module")
        claim = CLAIMS[batch.claim]
        try:
            if isinstance(claim, Sampled):
                return _sampled(claim, batch)
            if isinstance(claim, Exhausted):
                return _exhausted(claim.check(), batch)
            if isinstance(claim, Asymptotic):
                return ClaimResult(CaseCounts(), notes=list(claim.check()))
            return _checked(claim.check(), batch)
        except Exception as error:
            return ClaimResult(CaseCounts(), ClaimFailure(_raised(error), batch.command))


def generated_cases(claim: Claim, result: ClaimResult) -> int:
    """The cases of a grid and the facts of an example are not generated."""
    return result.counts.cases if isinstance(claim, Sampled) else 0


def unconfirmed_proofs(claims: Sequence[Claim], progress: Progress = silent) -> dict[str, ClaimFailure]:
    """Compile the Coq development. The result has each claim whose theorems Coq did not confirm."""
    replay = "structured-rl-check proofs"
    try:
        confirmed = development.check_proofs(progress)
    except development.ProofFails as error:
        return {claim.id: ClaimFailure(f"the Coq development does not check: {error}", replay) for claim in claims}
    missing = {claim.id: name for claim in claims for name in claim.theorems if name not in confirmed}
    return {claim: ClaimFailure(f"Coq has no theorem {name}", replay) for claim, name in missing.items()}


def _sampled(claim: Sampled, batch: Batch) -> ClaimResult:
    counts, found = sample(claim.check, ceil(batch.examples * claim.share), batch.seed)
    for extra in _EXTRA_CASES:
        if found or not counts.is_vacuous:
            break
        more, found = sample(claim.check, extra, batch.seed + extra)
        counts += more
    if found:
        reason = "it is false on this case" if found.__cause__ is None else _raised(found.__cause__)
        return ClaimResult(counts, ClaimFailure(reason, batch.command, printable(found.values)))
    if counts.is_vacuous:
        reason = f"only {counts.nontrivial} of {counts.cases} cases could have failed"
        return ClaimResult(counts, ClaimFailure(reason, batch.command))
    if not counts.twin_refuted and not refutes_twin(claim.check):
        reason = f"its generator does not refute the false twin: {claim.twin}"
        return ClaimResult(counts, ClaimFailure(reason, batch.command))
    return ClaimResult(counts + CaseCounts(twin_refuted=True))


def _exhausted(grid: Grid, batch: Batch) -> ClaimResult:
    counts = CaseCounts()
    for values, outcome in grid:
        counts += CaseCounts(cases=1, nontrivial=int(outcome.nontrivial))
        if not outcome.holds:
            return ClaimResult(counts, ClaimFailure("it is false on this case", batch.command, printable(values)))
    if not counts.nontrivial:
        return ClaimResult(counts, ClaimFailure("no case could have failed", batch.command))
    return ClaimResult(counts)


def _checked(facts: Facts, batch: Batch) -> ClaimResult:
    counts = CaseCounts()
    confirmed: list[str] = []
    for text, holds in facts:
        counts += CaseCounts(cases=1, nontrivial=1)
        if not holds:
            return ClaimResult(counts, ClaimFailure(f"this step is false: {text}", batch.command), confirmed)
        confirmed.append(text)
    return ClaimResult(counts, notes=confirmed)


def _merged(results: Sequence[ClaimResult]) -> ClaimResult:
    failure = next((result.failure for result in results if result.failure), None)
    return ClaimResult(sum((result.counts for result in results), CaseCounts()), failure, results[0].notes)


def _raised(error: BaseException) -> str:
    return f"its check raised {type(error).__name__}: {error}"
