"""Certificates as JSON. docs/certificates.md describes the format."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from structured_rl.exact.rationals import exact_text
from structured_rl.formats.files import MAX_BYTES, UnreadableFile, UnwritableFile, write_file
from structured_rl.formats.proofs import document_of, plain, read_as
from structured_rl.formats.results import results_document
from structured_rl.reading.rewards import MeanOnly
from structured_rl.spec.model import MDP
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import Constant, Problem
from structured_rl.witness.proofs import Proof, require

FORMAT = 3
"""Formats 1 and 2 have the same form, but they lack the constants of some models."""


def fingerprint(mdp: MDP) -> str:
    """A digest of the kernels. It does not depend on names, or on how the file was written."""
    digest = hashlib.sha256()
    for x, a in mdp.pairs:
        p, reward = mdp[x, a].p, mdp[x, a].reward
        law = (
            [f"{exact_text(v)}:{exact_text(reward[v])}" for v in sorted(reward)]
            if not isinstance(reward, MeanOnly)
            else [exact_text(reward.value)]
        )
        row = [f"{y}:{exact_text(p[y])}" for y in sorted(p)]
        digest.update(f"{x} {a} {','.join(row)} {','.join(law)}\n".encode())
    return digest.hexdigest()


def write_certificate(path: Path, problem: Problem, bounds: Mapping[Constant, Bound | None]) -> None:
    data = json.dumps(certificate_document(problem, bounds)).encode() + b"\n"
    if len(data) > MAX_BYTES:
        raise UnwritableFile(
            f"cannot write {path}: it would pass {MAX_BYTES:,} bytes, the most that can be read back; "
            "a larger --width makes it shorter"
        )
    write_file(path, data)


def certificate_document(problem: Problem, bounds: Mapping[Constant, Bound | None]) -> dict[str, object]:
    return {
        "format": FORMAT,
        "model": fingerprint(problem.mdp),
        "results": results_document(problem, bounds),
        "policy": list(problem.solution.policy),
        "proofs": {name: document_of(bound.proof) for name, bound in bounds.items() if bound},
    }


class Certificate(msgspec.Struct, forbid_unknown_fields=True):
    """What a certificate says. None of it is checked yet."""

    format: int
    model: str
    results: dict[str, Any]
    policy: tuple[int, ...]
    proofs: dict[Constant, Any]
    """Each is a `Proof`, once it is read."""


def read_certificate(document: object, mdp: MDP) -> Certificate:
    """Raises UnreadableFile if this is no certificate, and FalseProof if it is one that cannot be about this model."""
    if isinstance(document, dict) and document.get("format", FORMAT) not in range(1, FORMAT + 1):
        raise UnreadableFile(f"the certificate has format {document['format']!r}, and this version reads 1 to {FORMAT}")
    stored: Certificate = plain(Certificate, document)
    require(stored.model == fingerprint(mdp), "the certificate belongs to another model, or to other reading options")
    try:
        stored.proofs = {name: read_as(Proof, proof) for name, proof in stored.proofs.items()}
    except RecursionError:
        raise UnreadableFile("this is not a certificate: its proofs are nested too deeply") from None
    return stored
