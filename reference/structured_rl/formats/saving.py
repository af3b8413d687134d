"""Writing a model in the format that its file name says, and never losing anything unasked."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

from structured_rl.errors import InputError
from structured_rl.formats.csv_models import to_csv
from structured_rl.formats.drn import to_drn
from structured_rl.formats.files import UnwritableFile, check_length, write_file
from structured_rl.formats.json_models import to_text
from structured_rl.formats.loading import from_bytes
from structured_rl.formats.options import DEFAULTS
from structured_rl.mdp import MDP
from structured_rl.reading.names import tidy
from structured_rl.reading.rewards import awaits_law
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
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise UnwritableFile(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")
    data = _content(mdp, structure, suffix)
    try:
        check_length(data, path.name)
        with warnings.catch_warnings(action="ignore"):
            kept, _ = from_bytes(data, suffix, path.name, DEFAULTS)  # Reading it back is what finds a loss.
    except InputError as cause:
        raise UnwritableFile(f"a {suffix} file of this model could not be read back: {cause}") from None
    losses = list(_losses(mdp, kept))
    if structure is not None and suffix != ".json":
        losses.append("the structure")
    if losses and not lossy:
        advice = "Say --lossy (lossy=True when saving) to write it anyway"
        raise LossyConversion(f"{path} would lose {'; and '.join(losses)}. {advice}")
    write_file(path, data)
    return losses


def _content(mdp: model.MDP, structure: Structure | None, suffix: str) -> bytes:
    if suffix == ".npz":
        from structured_rl.formats.npz import to_npz

        return to_npz(mdp)
    if suffix == ".json":
        return to_text(mdp, structure).encode()
    return (to_drn(mdp) if suffix == ".drn" else to_csv(mdp, suffix)).encode()


def _losses(mdp: model.MDP, kept: MDP) -> Iterator[str]:
    before, after = _labels(mdp), _labels(kept)
    if before != after:
        yield "names of states or actions, or their order"
    is_reordered = before != after and sorted(before) == sorted(after)
    if is_reordered or kept.shape != mdp.shape:  # The pairs then cannot be compared by index.
        return
    if rounded := [z for z in mdp.pairs if mdp[z].p != kept[z].p or mdp[z].r != kept[z].r]:
        yield f"precision, as at {mdp.names.pair(rounded[0])}"
    if lawless := [z for z in mdp.pairs if _loses_law(mdp[z], kept[z])]:
        yield f"the reward distribution of {mdp.names.pair(lawless[0])}, keeping only means"


def _labels(mdp: model.MDP) -> list[tuple[str, str]]:
    return [(tidy(mdp.names.state(x)), tidy(mdp.names.action(x, a))) for x, a in mdp.pairs]


def _loses_law(kernel: Kernel, kept: Kernel) -> bool:
    """A law whose numbers were only rounded is a loss of precision."""
    if awaits_law(kernel.reward):
        return not awaits_law(kept.reward)
    return kernel.reward != kept.reward and (kernel.r == kept.r or type(kernel.reward) is not type(kept.reward))
