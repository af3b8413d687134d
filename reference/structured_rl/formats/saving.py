"""Writing a model in the format that its file name says, and never losing anything unasked."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

from structured_rl.errors import InputError
from structured_rl.formats import json_models
from structured_rl.formats.csv_models import write_csv
from structured_rl.formats.drn import write_drn
from structured_rl.formats.files import UnwritableFile, replacing
from structured_rl.formats.loading import load
from structured_rl.formats.rewards import awaits_law
from structured_rl.formats.sheets import tidy
from structured_rl.mdp import MDP
from structured_rl.spec import model
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.structure import Structure

SUFFIXES = (".json", ".csv", ".tsv", ".npz", ".drn")


class LossyConversion(InputError):
    """The format cannot hold all of the model."""


def save(
    path: str | os.PathLike[str], mdp: MDP, structure: Structure | None = None, *, lossy: bool = False
) -> list[str]:
    """Write .json, .csv, .tsv, .npz or .drn, and return what the file lacks. Only `lossy` lets it lack anything."""
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise UnwritableFile(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")
    with replacing(path) as temporary:
        losses = list(_losses(mdp, _write(mdp, structure, temporary)))
        if structure is not None and path.suffix.lower() != ".json":
            losses.append("the structure")
        if losses and not lossy:
            raise LossyConversion(
                f"{path} would lose {'; and '.join(losses)}. Say --lossy (lossy=True when saving) to write it anyway"
            )
    return losses


def _write(mdp: model.MDP, structure: Structure | None, path: Path) -> MDP:
    """Return the model that the file holds. Reading it back is what finds a loss."""
    suffix = path.suffix.lower()
    if suffix == ".drn":
        return write_drn(mdp, path)
    if suffix == ".json":
        path.write_text(json_models.to_text(mdp, structure), encoding="utf-8", newline="\n")
    elif suffix == ".npz":
        from structured_rl.formats.npz import write_npz

        write_npz(mdp, path)
    else:
        write_csv(mdp, path)
    try:
        with warnings.catch_warnings(action="ignore"):
            return load(path)[0]
    except InputError as cause:
        place_and_cause = str(cause).removeprefix(str(path))
        raise UnwritableFile(f"a {suffix} file of this model could not be read back{place_and_cause}") from None


def _losses(mdp: model.MDP, kept: MDP) -> Iterator[str]:
    before, after = _labels(mdp), _labels(kept)
    if before != after:
        yield "names of states or actions, or their order"
    is_reordered = before != after and sorted(before) == sorted(after)
    if is_reordered or kept.shape != mdp.shape:  # The pairs then cannot be compared by index.
        return
    changed = [z for z in mdp.pairs if mdp[z] != kept[z]]
    for z in changed:
        if mdp[z].p != kept[z].p or mdp[z].r != kept[z].r:
            yield f"precision, as at {mdp.names.pair(z)}"
            break
    for z in changed:
        if _loses_law(mdp[z], kept[z]):
            yield f"the reward distribution of {mdp.names.pair(z)}, keeping only means"
            break


def _labels(mdp: model.MDP) -> list[tuple[str, str]]:
    return [(tidy(mdp.names.state(x)), tidy(mdp.names.action(x, a))) for x, a in mdp.pairs]


def _loses_law(kernel: Kernel, kept: Kernel) -> bool:
    """A law whose numbers were only rounded is a loss of precision."""
    if awaits_law(kernel.reward):
        return not awaits_law(kept.reward)
    return kernel.reward != kept.reward and (kernel.r == kept.r or type(kernel.reward) is not type(kept.reward))
