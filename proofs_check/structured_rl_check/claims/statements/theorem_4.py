"""Statements about T → ∞. No run decides them, so each only reports one short run, in floating point."""

from collections.abc import Iterator
from math import log

from structured_rl.api import lower_bounds
from structured_rl.formats.examples.classic import bandit, two_cluster
from structured_rl.formats.runs import Run
from structured_rl.simulation.executors import InProcess
from structured_rl.simulation.runs import simulate
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure
from structured_rl_check.claims.claim import Asymptotic

_STEPS = 500
_WHEN = f"in one run of T = {_STEPS:,} steps"


@Asymptotic(
    "optimal-counts",
    "4.1",
    "After Theorem 2",
    "An optimal algorithm has E[N_T(z)] ∼ log T / Kinf(z) at each suboptimal pair.",
    "φ ergodic, no structure",
    ingredients=("single-pair", "kinf-duality", "kinf-rates", "unstructured-constant"),
)
def optimal_counts() -> Iterator[str]:
    phi = bandit(["1/2", "9/10"])
    rate = _run("del-repaired", phi).counts[0][0] / log(_STEPS)
    wanted = 1 / float(lower_bounds.kinf(phi, (0, 0)))
    yield f"for the means (1/2, 9/10), 1/Kinf is {wanted:.2f}, and del-repaired has N / log T = {rate:.2f} {_WHEN}"


@Asymptotic(
    "theorem-4",
    "5",
    "Theorem 4",
    "DEL(γ) has lim sup R_T / log T ≤ (1 + γ) K_Φ. We argue, without a full proof, that this fails for Algorithm 1 "
    "as printed; see del-starves.",
    "Bernoulli rewards; φ ergodic and in the interior of Φ; η* unique and continuous at φ",
    ingredients=("del-bookkeeping", "del-phases", "restricted-confusing", "zeta-falls-slowly", "del-starves"),
)
def theorem_4() -> Iterator[str]:
    for means in ["1/10", "9/10"], ["2/5", "1/2"]:
        phi = bandit(means)
        slope, bound = _slope("del", phi), lower_bounds.bounds(phi).K_unstructured
        yield f"for the means ({', '.join(means)}), K_Φ is {bound}, and DEL(1) has regret / log T = {slope:.1f} {_WHEN}"


@Asymptotic(
    "theorem-4-simplified",
    "5",
    "Theorem 4",
    "On F_un or F_lip, DEL(γ) has lim sup R_T / log T ≤ (1 + γ) K_un or (1 + γ) K_lip. The same doubt applies.",
    "as in Theorem 4",
    ingredients=("un-inclusion", "lip-inclusion", "del-phases", "zeta-breaks-inclusion", "del-starves"),
)
def theorem_4_simplified() -> Iterator[str]:
    phi, structure = two_cluster()
    slope, bound = _slope("del-lip", phi, structure), lower_bounds.bounds(phi, structure).K_lip
    yield f"on two-cluster K_lip is {bound}, and DEL(1) on F_lip has regret / log T = {slope:.1f} {_WHEN}"


def _run(learner: str, phi: MDP, structure: Structure | None = None) -> Run:
    return simulate(phi, structure, learners=learner, steps=_STEPS, seeds=1, executor=InProcess()).runs[0]


def _slope(learner: str, phi: MDP, structure: Structure | None = None) -> float:
    return float(_run(learner, phi, structure).regret or 0) / log(_STEPS)
