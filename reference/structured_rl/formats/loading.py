"""One entry point for every source of models. A reader that needs NumPy or Lark is imported when it is met."""

import difflib
import os
from collections.abc import Collection
from pathlib import Path

from structured_rl.exact.rationals import Number
from structured_rl.formats.csv_models import from_csv
from structured_rl.formats.drn import from_drn
from structured_rl.formats.environment_names import make
from structured_rl.formats.environments import from_environment
from structured_rl.formats.examples.catalogue import CATALOGUE, built_in, is_built_in
from structured_rl.formats.fields import inside
from structured_rl.formats.files import UnreadableFile, decode, read_bytes
from structured_rl.formats.json_models import from_text
from structured_rl.formats.options import Law, Layout, Options, RewardLayout, Termination
from structured_rl.formats.reward_laws import with_law
from structured_rl.mdp import MDP
from structured_rl.spec.structure import Structure

TABLES = (".csv", ".tsv", ".txt")
SUFFIXES = (".json", *TABLES, ".npz", ".drn", ".prism", ".nm", ".pm")
ENVIRONMENTS = ("gym:", "gymnasium:", "statisticalrl:")


def load(
    source: object,
    *,
    rewards: Law | None = None,
    layout: Layout | None = None,
    reward_layout: RewardLayout | None = None,
    normalize: bool = False,
    termination: Termination | None = None,
    start: int | Collection[Number] | None = None,
    reward_model: str | None = None,
    constants: str | None = None,
) -> tuple[MDP, Structure | None]:
    """The model and structure of a file, a built-in name, a pair of arrays (P, R), an environment or its table P.

    rewards: the law, with the same mean, of rewards that are plain numbers, are continuous or depend on the next state.
    layout: whether arrays are (S, A, S), (A, S, S) or (S, S, A), where their shape does not say.
    reward_layout: whether an array of rewards is (S, A) or (A, S), where its shape does not say.
    normalize: divide each row of probabilities by its sum, however far that is from 1.
    termination: what follows the end of an episode. A restart goes to `start`, or else to the environment's own.
    reward_model: which rewards of a PRISM or DRN file to use, by name or by number from 1.
    constants: the values that a PRISM program leaves open, as in "N=3,p=1/3".
    """
    options = Options(rewards, layout, normalize, termination, start, reward_model, constants, reward_layout)
    try:
        return _read(source, options)
    except MemoryError:
        raise UnreadableFile("there is not enough memory to read the model") from None


def _read(source: object, options: Options) -> tuple[MDP, Structure | None]:
    structure = None
    if isinstance(source, str) and not os.path.isfile(source) and is_built_in(source):
        mdp, structure = built_in(source)
    elif isinstance(source, str) and not os.path.isfile(source) and source.startswith(ENVIRONMENTS):
        package, _, name = source.partition(":")
        with inside(source):
            mdp = from_environment(make(package, name), options)
    elif isinstance(source, str | os.PathLike):
        path = Path(source)
        suffix = _suffix(path)
        return from_bytes(read_bytes(path), suffix, str(path), options)
    elif isinstance(source, tuple | list) and len(source) == 2:
        from structured_rl.formats.arrays import from_arrays

        mdp = from_arrays(source[0], source[1], options)
    else:
        mdp = from_environment(source, options)
    return with_law(mdp, options.rewards), structure


def _suffix(path: Path) -> str:
    """A file with no suffix, such as a pipe, is JSON."""
    if (suffix := path.suffix.lower()) in SUFFIXES:
        return suffix
    if not os.path.exists(path):
        close = difflib.get_close_matches(str(path).partition(":")[0].lower(), CATALOGUE, n=1)
        hint = f"did you mean {close[0]}?" if close else "`structured-rl models` lists the names"
        raise UnreadableFile(f"{path} is neither a file nor a built-in model; {hint}")
    if suffix:
        raise UnreadableFile(f"cannot read {path}: its name must end in {', '.join(SUFFIXES)}")
    return ".json"


def from_bytes(data: bytes, suffix: str, source: str, options: Options) -> tuple[MDP, Structure | None]:
    """The model and structure in the content of a file."""
    if suffix == ".npz":
        from structured_rl.formats.npz import from_npz

        with inside(source):
            return with_law(from_npz(data, options), options.rewards), None
    text = decode(data, source)
    if suffix == ".json":  # Its structure may depend on the reward laws, so its reader gives them.
        return from_text(text, source, options)
    if suffix in TABLES:
        return with_law(from_csv(text, source, options), options.rewards), None
    with inside(source):
        if suffix == ".drn":
            return with_law(from_drn(text, options), options.rewards), None
        from structured_rl.formats.prism.states import from_prism

        return with_law(from_prism(text, options), options.rewards), None
