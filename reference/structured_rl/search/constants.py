"""Search for a proof of each constant until its checked interval is narrow enough."""

from contextlib import suppress
from fractions import Fraction

from structured_rl.errors import Undecided
from structured_rl.exact.enclosures import PRECISION_CAP, bits_for
from structured_rl.search.coverings import propose_kl_proof, propose_rates_and_prices
from structured_rl.search.progress import Progress
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import Constant, Problem
from structured_rl.witness.proofs import CoveringProof, FalseProof, Proof


def find_bound(problem: Problem, constant: Constant, width: Fraction, progress: Progress) -> Bound:
    """Only K_structured, and a constant that needs a flow, may come back wider than asked."""
    progress(f"computing {constant}")
    if problem.needs_flow or constant == "K_structured":
        proof = _search(problem, constant, width, progress)
        progress(f"checking the proof of {constant}")
        return Bound(problem, constant, proof)
    bits = bits_for(width) + 8
    while bits <= max(PRECISION_CAP, 8 * bits_for(width)):
        with suppress(FalseProof):  # Too few digits can spoil a proposal.
            bound = Bound(problem, constant, _propose(problem, constant, bits))
            if bound.width <= width:
                return bound
        bits *= 2
    raise Undecided(f"{constant} did not reach the requested width")


def _search(problem: Problem, constant: Constant, width: Fraction, progress: Progress) -> Proof:
    """These searches import the optimisers, which the other constants do without."""
    if problem.needs_flow:
        from structured_rl.search.communicating.bound import find_flow_proof

        return find_flow_proof(problem, constant, width, progress)
    from structured_rl.search.structured.bound import find_structured_proof

    return find_structured_proof(problem.setting, problem.conditions, width, progress)


def _propose(problem: Problem, constant: Constant, bits: int) -> CoveringProof:
    covering = problem.explicit_set(constant)
    if covering is None:
        return propose_kl_proof(problem.setting, problem.geometry(constant), bits)
    return CoveringProof(*propose_rates_and_prices(problem.setting, covering, covering, bits), {})
