"""One entry point for every source of models."""

import os
from pathlib import Path

from structured_rl.formats.files import read_text
from structured_rl.formats.json_models import from_text
from structured_rl.models.catalogue import built_in, is_built_in
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure


def load(source: str | os.PathLike[str]) -> tuple[MDP, Structure | None]:
    """The model and structure in a file, or those of a built-in name."""
    if isinstance(source, str) and is_built_in(source) and not os.path.isfile(source):
        return built_in(source)
    return from_text(read_text(Path(source)), str(source))
