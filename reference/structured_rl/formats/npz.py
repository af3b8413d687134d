"""Models as NumPy's .npz archives. Nothing is ever unpickled."""

import io
import zipfile
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from structured_rl.errors import InputError
from structured_rl.exact.rationals import ZERO, rational
from structured_rl.formats.arrays import rows_of_arrays
from structured_rl.formats.files import FilePastLimit, UnreadableFile, UnwritableFile
from structured_rl.formats.options import DEFAULTS, Options
from structured_rl.formats.reward_laws import law_name, means_by_next_state
from structured_rl.mdp import MDP
from structured_rl.reading.laws import MAX_PAIRS, Row, check_size
from structured_rl.reading.names import Names, labelled
from structured_rl.reading.rewards import ByNextState
from structured_rl.reading.rows import Repairs
from structured_rl.reading.tables import index, listed
from structured_rl.spec import model

VERSION = 2
MAX_UNPACKED_BYTES = 500_000_000

_KEYS = {
    "transitions": ("p", "t", "transitions", "transition", "probabilities", "arr_0"),
    "rewards": ("r", "rewards", "reward", "arr_1"),
    **{key: (key,) for key in ("format", "layout", "action_counts", "reward_law", "state_names", "action_names")},
    **{key: (key,) for key in ("s_indices", "a_indices")},
}


def from_npz(data: bytes, options: Options = DEFAULTS) -> MDP:
    arrays = _unpacked(data)
    version = _extra(arrays, "format", "iu", 0)
    if version not in (None, 1, VERSION):
        raise UnreadableFile(f"its format {version} needs a later release of structured-rl")
    layout = _extra(arrays, "layout", "U", 0) or options.layout
    if options.layout not in (None, layout):
        raise UnreadableFile(f"it states the layout {layout!r}, not {options.layout!r}")
    options = replace(options, layout=layout, reward_layout=None if version else options.reward_layout)
    is_listed = "s_indices" in arrays or "a_indices" in arrays
    rows, names = _listed_pairs(arrays) if is_listed else _dense_pairs(arrays, options)
    if version == 1:
        rows = [list(map(_as_in_format_1, state)) for state in rows]
    return MDP.from_rows(rows, names, Repairs(options.normalize))


def _as_in_format_1(row: Row) -> Row:
    """Format 1 took each double as written. Only a row that missed 1 became simple fractions, or else was divided."""
    chances = list(map(rational, row.chances))
    total = sum(chances, ZERO)
    if 0 < abs(total - 1) <= Fraction(1, 10**9):
        simple = [chance.limit_denominator(10**6) for chance in chances]
        are_near = all(new and abs(new - old) <= Fraction(1, 10**15) for new, old in zip(simple, chances))
        chances = simple if are_near and sum(simple) == 1 else [chance / total for chance in chances]
    return row._replace(chances=chances, rewards=list(map(rational, row.rewards)))


def _dense_pairs(arrays: dict[str, Any], options: Options) -> tuple[list[list[Row]], Names]:
    """The arrays may hold rows of zeros for the actions that a state lacks, and a law for each pair."""
    rows = rows_of_arrays(arrays["transitions"], arrays["rewards"], options)
    if laws := _extra(arrays, "reward_law", "U", 2):
        if list(map(len, laws)) != list(map(len, rows)):
            raise UnreadableFile(f"the reward laws must have the shape {len(rows), len(rows[0])}")
        rows = [[row._replace(law=law) for row, law in zip(*state)] for state in zip(rows, laws)]
    if counts := _extra(arrays, "action_counts", "iu", 1):
        padding = [row for state, count in zip(rows, counts) for row in state[count:]]
        if len(counts) != len(rows) or max(counts) > len(rows[0]) or any(any(row.chances) for row in padding):
            raise UnreadableFile("the numbers of actions do not fit the transitions")
        rows = [state[: max(count, 0)] for state, count in zip(rows, counts)]
    actions = [list(filter(None, state)) for state in _extra(arrays, "action_names", "U", 2) or ()]
    return rows, labelled(_extra(arrays, "state_names", "U", 1) or (), actions)


def _listed_pairs(arrays: dict[str, Any]) -> tuple[list[list[Row]], Names]:
    """QuantEcon's other form: row i of the transitions and rewards belongs to (s_indices[i], a_indices[i])."""
    Q, R = arrays["transitions"], arrays["rewards"]
    states = _extra(arrays, "s_indices", "iu", 1) or []
    actions = _extra(arrays, "a_indices", "iu", 1) or []
    if Q.ndim != 2 or R.ndim != 1 or not len(Q) == len(R) == len(states) == len(actions):
        raise UnreadableFile("its s_indices, a_indices, rewards and rows of transitions must be equally many")
    check_size(Q.shape[1], len(Q), int(np.count_nonzero(Q)))
    rows: list[dict[int, Row]] = [{} for _ in range(Q.shape[1])]
    for x, a, chances, reward in zip(states, actions, Q, R):
        state = rows[index(x, len(rows), "state")]
        if a in state:
            raise UnreadableFile(f"it lists {Names().pair((x, a))} twice")
        successors = np.flatnonzero(chances).tolist() or [0]
        state[a] = Row(successors, listed(chances[successors], "a row"), [reward])
    names = labelled((), [[str(a) for a in sorted(state)] for state in rows])
    return [[state[a] for a in sorted(state)] for state in rows], names


def to_npz(mdp: model.MDP) -> bytes:
    """P is (S, A, S), and R is (S, A) unless a reward depends on the next state. Missing actions are zeros."""
    S, A = len(mdp.states), max(mdp.shape)
    by_transition = any(isinstance(mdp[z].reward, ByNextState) for z in mdp.pairs)
    bytes_of_P = 8 * S * A * S
    if bytes_of_P * (2 if by_transition else 1) > MAX_UNPACKED_BYTES:
        raise UnwritableFile(f"the dense arrays would pass {MAX_UNPACKED_BYTES // 10**6} MB; write JSON, CSV or DRN")
    P, R = np.zeros((S, A, S)), np.zeros((S, A, S) if by_transition else (S, A))
    for x, a in mdp.pairs:
        for y, mean in means_by_next_state(mdp[x, a]).items():
            P[x, a, y] = mdp[x, a].p[y]
            try:
                R[(x, a, y)[: R.ndim]] = mean
            except OverflowError:
                raise UnwritableFile(f"the reward of {mdp.names.pair((x, a))} is too large for a double") from None

    def padded(table: Any) -> list[list[str]]:
        return [[*state, *[""] * (A - len(state))] for state in table]

    arrays: dict[str, Any] = {"P": P, "R": R, "format": VERSION, "layout": "SAS", "action_counts": mdp.shape}
    arrays["reward_law"] = padded(mdp.table(lambda z: law_name(mdp[z])))
    if mdp.names.states:
        arrays["state_names"] = mdp.names.states
    if mdp.names.actions:
        arrays["action_names"] = padded(mdp.names.actions)
    np.savez_compressed(archive := io.BytesIO(), **arrays)
    return archive.getvalue()


def _unpacked(data: bytes) -> dict[str, Any]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            members = {name: _member(archive.files, name) for name in _KEYS}
            if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
                raise FilePastLimit(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
            arrays = {name: np.asarray(archive[member]) for name, member in members.items() if member}
    except InputError:
        raise
    except Exception as cause:  # A damaged archive raises many kinds, from zipfile, zlib, tokenize and NumPy.
        if "allow_pickle" in str(cause):
            raise UnreadableFile("it holds pickled objects, which could run code; save arrays of numbers") from None
        raise UnreadableFile(f"it is not a sound .npz archive: {cause}") from None
    for name in "transitions", "rewards":
        is_text = arrays[name].dtype.kind == "U" and _is_small(arrays[name])
        if arrays[name].dtype.kind not in "biuf" and not is_text:
            raise UnreadableFile(f"its {name} must be real numbers, not {arrays[name].dtype}")
    return arrays


def _member(files: list[str], name: str) -> str | None:
    found = [file for file in files if file.lower() in _KEYS[name]]
    if not found and name == "transitions":  # Q is QuantEcon's name for them, but beside a P it holds Q-values.
        found = [file for file in files if file.lower() == "q"]
    if len(found) > 1:
        raise UnreadableFile(f"both {found[0]} and {found[1]} could be its {name}")
    if not found and name in ("transitions", "rewards"):
        raise UnreadableFile(f"it holds {files[:8]}, but no {name}; save it as np.savez(path, P=…, R=…)")
    return found[0] if found else None


def _extra(arrays: dict[str, Any], name: str, kinds: str, dimensions: int) -> Any:
    """An optional member as Python values, if it has one of these NumPy kinds and this many dimensions."""
    if name not in arrays:
        return None
    if arrays[name].dtype.kind not in kinds or arrays[name].ndim != dimensions or not _is_small(arrays[name]):
        what = "text" if kinds == "U" else "integers"
        raise UnreadableFile(f"its {name} must be {what} in {dimensions} dimensions, and no larger than the model")
    return arrays[name].tolist()


def _is_small(array: Any) -> bool:
    """An array of empty strings, or with an empty axis, can claim any shape at no cost."""
    return bool(0 < array.size <= MAX_PAIRS)
