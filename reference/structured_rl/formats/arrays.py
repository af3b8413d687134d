"""Models as NumPy arrays, SciPy sparse matrices, SymPy matrices or nested lists, in any layout."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from structured_rl.errors import InvalidModel
from structured_rl.formats.options import Layout, Options, RewardLayout
from structured_rl.mdp import MDP
from structured_rl.reading.laws import Row, check_size
from structured_rl.reading.names import Names
from structured_rl.reading.rows import Repairs
from structured_rl.reading.tables import as_array, listed

_Entries: TypeAlias = dict[tuple[int, ...], object]
"""Those that are not 0, by their indices."""

_AXES: dict[Layout, tuple[int, int, int]] = {"SAS": (0, 1, 2), "ASS": (1, 0, 2), "SSA": (0, 2, 1)}
"""Those of the state, the action and the next state."""


class _Sparse(NamedTuple):
    shape: tuple[int, ...]
    entries: _Entries


def from_arrays(P: object, R: object, options: Options) -> MDP:
    return MDP.from_rows(rows_of_arrays(P, R, options), Names(), Repairs(options.normalize))


def rows_of_arrays(P: object, R: object, options: Options) -> list[list[Row]]:
    transitions = _sparse(P, "transitions")
    rewards = _sparse(R, "rewards")
    layout = _layout(transitions.shape, options.layout)
    S = transitions.shape[1] if layout == "SSA" else transitions.shape[-1]
    A = math.prod(transitions.shape) // S**2
    check_size(S, S * A)
    if transitions.shape == (S, S, S) and not options.normalize:
        _check_cube(P, layout)
    chances: list[list[dict[int, object]]] = [[{} for _ in range(A)] for _ in range(S)]
    for (x, a, y), chance in _by_transition(transitions, layout, S, A).items():
        chances[x][a][y] = chance
    if rewards.shape == transitions.shape:
        paid, indices = _by_transition(rewards, layout, S, A), 3
    elif rewards.shape == (S,):
        paid, indices = rewards.entries, 1
    else:
        paid, indices = _by_pair(rewards, layout, options.reward_layout, S, A), 2

    def row(x: int, a: int) -> Row:
        entries = chances[x][a] or {0: 0}  # An empty row still needs its reward, which may be -inf.
        return Row(list(entries), list(entries.values()), [paid.get((x, a, y)[:indices], 0) for y in entries])

    return [[row(x, a) for a in range(A)] for x in range(S)]


def _layout(shape: tuple[int, ...], asked: Layout | None) -> Layout:
    """A matrix of S·A rows is SAS or ASS with its first two axes merged."""
    fits: list[Layout] = []
    if len(shape) == 3 and all(shape):
        fits = [layout for layout, (x, _, y) in _AXES.items() if shape[x] == shape[y]]
    elif len(shape) == 2 and all(shape) and shape[0] % shape[1] == 0:
        fits = ["SAS", "ASS"]
    if not fits or asked not in (None, *fits):
        wanted = f"({', '.join(asked)})" if asked else "(S, A, S), (A, S, S), (S, S, A) or (S·A, S)"
        raise InvalidModel(f"the transitions have the shape {shape}, which is not {wanted}")
    # With one state or one action, the layouts are the same.
    if asked is None and len(fits) > 1 and 1 < shape[-1] < math.prod(shape[:-1]):
        raise InvalidModel(
            f"the layout of transitions of shape {shape} is ambiguous: say --layout SAS for (state, action, "
            "next state), ASS as in pymdptoolbox, or SSA as in MDPtoolbox for R and MATLAB (layout=… when loading)"
        )
    return asked or fits[0]


def _check_cube(P: object, asked: Layout) -> None:
    """Every layout fits its shape, and the advice to normalize the rows of a wrong one would give another model."""
    try:
        cube = np.asarray(P, dtype=float)
    except (TypeError, ValueError, OverflowError):  # Such as a list of sparse matrices.
        return
    likely = [layout for layout, (_, _, y) in _AXES.items() if np.isin(cube.sum(axis=y).round(3), (0, 1)).all()]
    if likely and asked not in likely:
        raise InvalidModel(f"the rows sum to 1 with --layout {' or '.join(likely)}, but not with {asked}")


def _by_transition(array: _Sparse, layout: Layout, S: int, A: int) -> _Entries:
    """The entries by (x, a, y)."""
    entries = array.entries
    if len(array.shape) == 2:
        entries = {(*divmod(row, A if layout == "SAS" else S), y): value for (row, y), value in entries.items()}
    return dict(zip(map(itemgetter(*_AXES[layout]), entries), entries.values()))


def _by_pair(rewards: _Sparse, layout: Layout, asked: RewardLayout | None, S: int, A: int) -> _Entries:
    """The entries by (x, a). Beside (A, S, S), pymdptoolbox takes rewards as (S, A), and holds them as (A, S)."""
    readings: dict[RewardLayout, _Entries] = {}
    if rewards.shape == (S, A) and asked != "AS":
        readings["SA"] = rewards.entries
    if rewards.shape == (A, S) and (asked == "AS" or (asked is None and layout == "ASS")):
        readings["AS"] = {(x, a): value for (a, x), value in rewards.entries.items()}
    if not readings:
        by_pair = (A, S) if asked == "AS" else (S, A)
        hint = "; for (A, S), say --reward-layout AS (reward_layout=… when loading)"
        raise InvalidModel(
            f"the rewards have the shape {rewards.shape}, but must be by state {(S,)}, by pair {by_pair} "
            f"or by transition, in the shape of the transitions{hint if rewards.shape == (A, S) else ''}"
        )
    first, *others = readings.values()
    if others and others[0] != first:
        raise InvalidModel(
            f"the layout of rewards of shape {rewards.shape} is ambiguous: "
            "say --reward-layout SA for (state, action), as pymdptoolbox's examples give them, "
            "or --reward-layout AS for (action, state), as its solvers hold them (reward_layout=… when loading)"
        )
    return first


def _sparse(array: Any, what: str, depth: int = 0) -> _Sparse:
    """The shape and entries of a number, an array, or nested lists of either."""
    if isinstance(array, int | float | str | Fraction):
        return _Sparse((), {} if array == 0 else {(): array})
    if hasattr(array, "__array__") and not isinstance(array, np.generic):
        array = np.asarray(as_array(array))
    if isinstance(array, np.ndarray) and not array.ndim:
        return _Sparse((), {(): array.item()})
    if hasattr(array, "tocoo"):
        matrix = array.tocoo(copy=True)
        matrix.sum_duplicates()
        return _gathered(matrix.shape, matrix.coords, matrix.data)
    if isinstance(array, np.ndarray) and array.dtype.kind in "biuf":
        check_size(transitions=int(np.count_nonzero(array)))
        places = np.nonzero(array)
        return _gathered(array.shape, places, array[places])
    nests = isinstance(array, Collection) or hasattr(array, "shape")
    if depth == 3 or not nests or isinstance(array, np.generic):
        return _Sparse((), {(): array})
    parts = [_sparse(part, what, depth + 1) for part in listed(array, f"each part of the {what}")]
    if len({part.shape for part in parts}) != 1:
        raise InvalidModel(f"the {what} are empty or ragged; MDP(P, R) takes action sets that differ by state")
    entries = {(i, *place): value for i, part in enumerate(parts) for place, value in part.entries.items()}
    return _Sparse((len(parts), *parts[0].shape), entries)


def _gathered(shape: tuple[int, ...], places: Sequence[Any], values: Any) -> _Sparse:
    check_size(transitions=len(values))
    numbers = listed(values.astype(int) if values.dtype.kind == "b" else values, "the entries")
    return _Sparse(shape, dict(zip(zip(*(axis.tolist() for axis in places)), numbers)))
