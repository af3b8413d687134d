"""One entry point for every source of models."""

import os
from pathlib import Path

from structured_rl.formats.files import read_json
from structured_rl.models.catalogue import built_in, is_built_in
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure
from structured_rl.structures.known import KnownRewards


def load(source: str | os.PathLike[str]) -> tuple[MDP, Structure | None]:
    """The model and structure in a file, or those of a built-in name."""
    if isinstance(source, str) and is_built_in(source) and not os.path.isfile(source):
        return built_in(source)
    return from_document(read_json(Path(source)))


def from_document(document: object) -> tuple[MDP, Structure | None]:
    assert isinstance(document, dict)
    mdp = MDP(document["transitions"], document["rewards"])
    fields = dict(document.get("structure") or {"kind": None})
    kind = fields.pop("kind")
    return mdp, Lipschitz(**fields) if kind == "lipschitz" else KnownRewards.of(mdp) if kind else None
