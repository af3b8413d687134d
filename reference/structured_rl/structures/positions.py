"""Where states and actions stand: reading their positions, and telling which action is which across states."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import chain, pairwise
from typing import TypeAlias

from structured_rl.display.numbers import brief
from structured_rl.errors import InvalidStructure
from structured_rl.exact.rationals import Number
from structured_rl.reading.floats import as_meant
from structured_rl.reading.tables import listed

Point: TypeAlias = tuple[Fraction, ...]
Positions: TypeAlias = Collection[Number | Collection[Number]]
ActionNames: TypeAlias = Sequence[Sequence[str]]
ActionNumbers: TypeAlias = tuple[tuple[int, ...], ...]
"""By state and action, the number of that action among all the actions of the model."""

MAX_EXPONENT = 100


def read_embedding(
    what: str, positions: Positions, constant: Number, exponent: Number
) -> tuple[tuple[Point, ...], Fraction, Fraction]:
    """The points, constant and exponent that a Lipschitz structure gives to the states or to the actions."""
    points = tuple(map(_point, listed(positions, f"the positions of the {what}")))
    if len(set(map(len, points))) != 1 or not points[0]:
        raise InvalidStructure(f"the positions of the {what} must all have the same dimension, at least 1")
    if as_meant(constant) < 0 or not Fraction(1, MAX_EXPONENT) <= as_meant(exponent) <= MAX_EXPONENT:
        raise InvalidStructure(
            f"the {what} need a constant ≥ 0 and an exponent from 1/{MAX_EXPONENT} to {MAX_EXPONENT}"
        )
    return points, as_meant(constant), as_meant(exponent)


def require_positions(what: str, given: int, needed: int) -> None:
    if given != needed:
        raise InvalidStructure(f"the structure places {given} {what}, but the model has {needed}")


def require_same_actions(numbers: ActionNumbers | None, shape: tuple[int, ...]) -> None:
    if numbers is not None and tuple(map(len, numbers)) != shape:
        raise InvalidStructure("the structure was placed on a model with other actions")


def action_numbers(names: ActionNames) -> ActionNumbers | None:
    """The same name is the same action in every state. None means that each action's number is its index."""
    lists = list(dict.fromkeys(map(tuple, names)))
    if all(map(_are_increasing_numbers, lists)):
        number = {name: int(name) for name in chain(*lists)}
    elif order := _common_order(lists):
        number = {name: n for n, name in enumerate(order)}
    elif _keep_their_index(lists):
        return None
    else:
        raise InvalidStructure(
            f"the states' lists do not settle one order of the actions {brief(list(dict.fromkeys(chain(*lists))))}; "
            "spell each action alike in every state, or name it by its number in the order that you mean"
        )
    return _unless_indices(tuple(tuple(number[name] for name in state) for state in names))


def action_points(names: ActionNames, count: int) -> ActionNumbers | None:
    """Which of `count` points each action stands at. There is one for each action that occurs, or for each number."""
    numbers = action_numbers(names)
    if numbers is None:
        require_positions("actions", count, max(map(len, names)))
        return None
    used = sorted(set(chain(*numbers)))
    skips_a_number = used[-1] >= len(used)
    if skips_a_number and used[0] >= 0 and used[-1] < count:
        return numbers
    require_positions("actions", count, len(used))
    rank = {number: n for n, number in enumerate(used)}
    return _unless_indices(tuple(tuple(rank[number] for number in state) for state in numbers))


def _point(position: object) -> Point:
    is_list = isinstance(position, Collection) and not isinstance(position, str)
    return tuple(map(as_meant, listed(position, "a position") if is_list else [position]))


def _are_increasing_numbers(names: Sequence[str]) -> bool:
    if not all(len(name) < 20 and name.removeprefix("-").isdecimal() for name in names):
        return False
    return all(int(name) < int(later) for name, later in pairwise(names))


def _common_order(lists: ActionNames) -> Sequence[str] | None:
    """That of the first state that has every action, or else the only order that agrees with each state's."""
    longest = max(lists, key=len)
    if set(longest) == set(chain(*lists)):
        return longest
    steps = {step for names in lists for step in pairwise(names)}
    sorter = TopologicalSorter[str](dict.fromkeys(chain(*lists), ()))
    for name, later in steps:
        sorter.add(later, name)
    try:
        order = list(sorter.static_order())
    except CycleError:
        return None
    return order if steps.issuperset(pairwise(order)) else None


def _keep_their_index(lists: ActionNames) -> bool:
    """Whether no name stands at two indices, as when each state has words of its own for its actions."""
    indexed = {(name, a) for names in lists for a, name in enumerate(names)}
    return len(indexed) == len(set(chain(*lists)))


def _unless_indices(numbers: ActionNumbers) -> ActionNumbers | None:
    return None if all(state == tuple(range(len(state))) for state in numbers) else numbers
