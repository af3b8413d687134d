"""Search for a proof of each constant until its checked interval is narrow enough."""

from fractions import Fraction

from structured_rl.exact.enclosures import PRECISION_CAP, bits_for
from structured_rl.exact.errors import Undecided
from structured_rl.search.coverings import propose_rates_and_prices, propose_witnesses
from structured_rl.search.progress import Progress
from structured_rl.witness.bound import Bound, proved_bound
from structured_rl.witness.constants import Constant, Problem
from structured_rl.witness.proofs import CoveringProof
from structured_rl.witness.relaxed import kl_coverings


def find_bound(problem: Problem, constant: Constant, width: Fraction, progress: Progress) -> Bound:
    """Only K_structured may come back wider than asked."""
    if constant == "K_structured":
        from structured_rl.search.structured.bound import find_structured_bound  # It imports the optimisers.

        return find_structured_bound(problem, width, progress)
    progress(f"computing {constant}")
    setting, bits = problem.setting, bits_for(width) + 8
    while bits <= max(PRECISION_CAP, 8 * bits_for(width)):
        witnesses = {}
        if constant == "K_unstructured" or constant == "K_kl":
            witnesses = propose_witnesses(setting, problem.geometry(constant), bits)
            low, high = kl_coverings(setting, problem.geometry(constant), witnesses)
        else:
            low = high = problem.covering(constant)
        proof = CoveringProof(*propose_rates_and_prices(setting, low, high, bits), witnesses)
        if (bound := proved_bound(problem, constant, proof)).width <= width:
            return bound
        bits *= 2
    raise Undecided(f"{constant} did not reach the requested width")
