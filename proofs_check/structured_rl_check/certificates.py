"""Check a saved certificate with exact arithmetic alone. No optimiser or search is loaded."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import cast

from structured_rl.errors import NotApplicable, Undecided
from structured_rl.exact.enclosures import Real
from structured_rl.exact.rationals import rational
from structured_rl.formats.certificates import Certificate, read_certificate
from structured_rl.formats.files import UnreadableFile, read_json
from structured_rl.formats.results import printed_bounds, results_document
from structured_rl.spec.model import MDP
from structured_rl.spec.setting import require_reward_laws
from structured_rl.spec.structure import Structure
from structured_rl.witness.bound import Bound
from structured_rl.witness.constants import check_policy
from structured_rl.witness.problem import CONSTANTS, Constant, Problem
from structured_rl.witness.proofs import FalseProof, require

__all__ = ["FalseProof", "Verified", "verify"]

_REQUIRED = ("ergodic", "gain", "bias", "gaps", "optimal_actions", "span", "min_gap", *CONSTANTS[:4])


@dataclass(frozen=True)
class Verified:
    """What the proofs establish. Every claim of the certificate follows from it."""

    problem: Problem
    bounds: Mapping[Constant, Bound | None]


def verify(
    mdp: MDP, structure: Structure | None, certificate: str | os.PathLike[str] | Mapping[str, object]
) -> Verified:
    """Takes a path or a parsed document. Raises FalseProof unless every result in it is proved."""
    stored = read_certificate(certificate if isinstance(certificate, Mapping) else read_json(Path(certificate)), mdp)
    if missing := [key for key in _REQUIRED if key not in stored.results]:
        raise UnreadableFile(f"this is not a certificate: its results lack {', '.join(missing)}")
    require(set(stored.proofs) <= set(stored.results), "a proof belongs to no result")
    problem = Problem(mdp, structure, check_policy(mdp, stored.policy))
    try:
        verified = Verified(
            problem, {name: _bound(problem, name, stored) for name in CONSTANTS if name in stored.results}
        )
        _check_claims(verified, stored)
    except Undecided as cause:
        raise FalseProof(f"a step of the proof cannot be decided: {cause}") from None
    return verified


def _bound(problem: Problem, name: Constant, stored: Certificate) -> Bound | None:
    if name not in stored.proofs:
        excused = problem.why_not(name) or problem.is_large or _earlier_reason(problem, stored)
        require(excused, f"{name} applies to this model, but has no proof")
        return None
    try:
        return Bound(problem, name, stored.proofs[name])
    except FalseProof as cause:
        raise FalseProof(f"{name}: {cause}") from None


def _earlier_reason(problem: Problem, stored: Certificate) -> str | None:
    """Why an earlier format gives no constant for this model.

    Format 1 needs an ergodic model, and format 2 needs reward laws in the states that are left out.
    """
    if stored.format == 1 and problem.not_ergodic:
        return problem.not_ergodic
    if stored.format == 2 and len(problem.closed_classes) == 1:
        try:
            require_reward_laws(problem.mdp)
        except NotApplicable as reason:
            return str(reason)
    return None


def _check_claims(verified: Verified, stored: Certificate) -> None:
    """An interval must contain the proved one, and everything else must be equal, names included."""
    problem = verified.problem
    proved = results_document(problem, verified.bounds)
    printed = printed_bounds(problem)
    ranges: dict[str, tuple[Real, Real]] = {name: (b.lower, b.upper) for name, b in verified.bounds.items() if b}
    ranges |= {name: (value, value) for name, value in printed.items() if not isinstance(value, str)}
    reasons = dict(cast(Mapping[str, str], proved["reasons"]))
    if earlier := _earlier_reason(problem, stored):
        absent = [key for key in (*verified.bounds, *printed) if stored.results.get(key) is None]
        proved |= dict.fromkeys(absent)
        reasons |= dict.fromkeys(absent, earlier)
        ranges = {key: ends for key, ends in ranges.items() if key not in absent}
    for key, claim in stored.results.items():
        if key in ranges:
            lower, upper = _ends(key, claim)
            require(lower <= ranges[key][0] and ranges[key][1] <= upper, f"the interval given for {key} is not proved")
        elif key == "reasons":
            _check_reasons(claim, reasons)
        elif key in ("states", "actions"):
            require(claim == proved[key], f"the certificate's names of the {key} are not those of the model")
        else:
            require(key in proved and _canonical(claim) == _canonical(proved[key]), f"the result {key!r} is not proved")


def _check_reasons(claims: object, reasons: Mapping[str, str]) -> None:
    """A reason may leave out its later clauses, which give advice."""
    if not isinstance(claims, Mapping):
        raise FalseProof("the reasons are not listed by result")
    for key, claim in claims.items():
        holds = key in reasons and f"{reasons[key]}; ".startswith(f"{claim}; ")
        require(holds, f"the reason given for {key!r} is not the true one")


def _ends(key: str, claim: object) -> tuple[Fraction, Fraction]:
    if not isinstance(claim, Mapping) or set(claim) != {"lower", "upper"}:
        raise FalseProof(f"{key} applies to this model, but is not given as a lower and an upper bound")
    return rational(claim["lower"]), rational(claim["upper"])


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=repr)
