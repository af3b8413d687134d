"""Nested sequences, laid out as in a model file, as rows."""

import reprlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import compress
from typing import Any, TypeAlias

from structured_rl.errors import InputError, InvalidModel
from structured_rl.exact.distributions import Distribution, Outcome
from structured_rl.exact.rationals import ZERO, Number, rational, short_text
from structured_rl.reading.laws import Laws, Row, added_up, check_actions, laws_of, marks_unavailable
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import MeanOnly, certain, unstated
from structured_rl.reading.rows import Repairs

Transitions: TypeAlias = Collection[Collection[Collection[Number]]]
"""By state and action: a probability for each next state, or a mapping from next state to probability."""

Rewards: TypeAlias = Collection[Collection[Number | Collection[Number] | MeanOnly]]
"""By state and action: a Bernoulli mean, or a mapping as in a model file. −inf drops the action."""


def read_laws(transitions: object, rewards: object, names: Names, normalize: bool) -> tuple[list[list[Laws]], Names]:
    """The laws of the available actions by state, and their names."""
    rows, paid = nested(transitions, "transitions"), nested(rewards, "rewards")
    _check_shape(list(map(len, rows)), list(map(len, paid)), names)
    repairs = Repairs(normalize)

    def row(x: int, a: int) -> Row:
        if marks_unavailable(paid[x][a]):
            return Row((), (), [paid[x][a]])
        pair = names.pair((x, a))
        try:
            where = f"the transitions of {pair}"
            successors, chances = next_states(rows[x][a], len(rows))
            where = f"the reward of {pair}"
            return Row(successors, chances, _rewards(paid[x][a], successors, len(rows), repairs, where), "bernoulli")
        except InputError as cause:
            raise InvalidModel(f"{where}: {cause}") from None

    return laws_of([[row(x, a) for a in range(len(state))] for x, state in enumerate(rows)], names, repairs)


def next_states(row: object, states: int) -> tuple[Sequence[int], Sequence[object]]:
    """They, and the number that a list or a mapping gives to each."""
    if type(row) is not list and isinstance(row, Mapping):
        return _distinct([index(key, states, "next state") for key in row]), list(row.values())
    entries = listed(row, "the row")
    if len(entries) != states:
        raise InvalidModel(f"the row has {len(entries)} probabilities for {states} states")
    if set(map(type, entries)) <= {float, int}:  # The rows of a dense array are often mostly zeros.
        return list(compress(range(states), entries)), list(filter(None, entries))
    return range(states), entries


def _rewards(reward: object, successors: Sequence[int], states: int, repairs: Repairs, name: str) -> list[object]:
    """Any form of the model file, as a `Row` holds it."""
    if not isinstance(reward, Mapping) or isinstance(reward, Distribution):
        return [reward]
    if set(reward) == {"by_next_state"} and isinstance(reward["by_next_state"], Mapping):
        targets, paid = next_states(reward["by_next_state"], states)
        laws = {y: finite_law(each, repairs, name) for y, each in zip(targets, paid)}
        return [laws.get(y, certain(ZERO)) for y in successors]
    if "mean" not in reward and "by_next_state" not in reward:
        return [finite_law(reward, repairs, name)]
    if not set(reward) <= {"mean", "reason"}:
        forms = '{"mean": …}, {"mean": …, "reason": …} or {"by_next_state": {…}}'
        raise InvalidModel(f"{reprlib.repr(reward)} is not {forms}")
    mean, reason = repairs.number(reward["mean"], name), reward.get("reason")
    if reason is not None and not (isinstance(reason, str) and reason and reason.isprintable()):
        raise InvalidModel("the reason must be one line of text")
    return [MeanOnly(mean, reason) if reason else unstated(mean)]


def finite_law(chances: object, repairs: Repairs, name: str) -> Distribution[Fraction]:
    """That of a mapping from value to probability, or of one value. Values that differ only by rounding become one."""
    if not isinstance(chances, Mapping):
        return certain(repairs.number(chances, name))
    _distinct([rational(value) for value in chances])
    return added_up([repairs.number(value, name) for value in chances], repairs.weights(list(chances.values()), name))


def index(value: object, count: int, what: str) -> int:
    if isinstance(value, str) and len(value) < 10 and value.isascii() and value.isdigit():
        value = int(value)
    number = value if type(value) is int else rational(value)
    if number.denominator != 1 or not 0 <= number.numerator < count:
        raise InvalidModel(f"{what} {short_text(Fraction(number), 15)} is not one of 0 to {count - 1}")
    return number.numerator


def listed(value: object, what: str) -> list[object]:
    """The entries of a list, of a sparse or SymPy matrix, or of an array of NumPy, PyTorch, JAX or pandas."""
    if type(value) is list:
        return value
    if hasattr(value, "toarray"):
        value = value.toarray()
    if hasattr(value, "__array__"):
        value = as_array(value)
    # Single precision keeps its type, since a Python float would turn its 0.1 into 0.10000000149.
    if hasattr(value, "tolist") and getattr(value, "itemsize", 8) == 8:
        value = value.tolist()
    is_scalar = getattr(value, "ndim", None) == 0
    if is_scalar or isinstance(value, str | bytes | Mapping | set) or not isinstance(value, Collection):
        raise InvalidModel(f"{what} must be a list")
    return list(value)


def as_array(value: Any) -> Any:
    """That of NumPy. Masked entries would otherwise count with the values that they hide."""
    if hasattr(value, "filled") and value.mask.any():
        raise InvalidModel("some entries are masked; pass R.filled(-np.inf) to drop those actions, or R.filled(0)")
    return value.__array__()


def nested(table: object, what: str) -> list[list[object]]:
    """By state and action."""
    return [listed(row, f"the {what} of state {x}") for x, row in enumerate(listed(table, f"the {what}"))]


def _check_shape(actions: list[int], rewards: list[int], names: Names) -> None:
    hint = "; load((P, R)) reads arrays laid out as (A, S, S) or (S, S, A)" if set(actions) == {len(rewards)} else ""
    if actions and len(actions) != len(rewards):
        raise InvalidModel(f"the transitions have {len(actions)} states, but the rewards have {len(rewards)}{hint}")
    check_actions(actions, names)
    for x, (count, other) in enumerate(zip(actions, rewards)):
        if count != other:
            cause = f"has transitions for {count} actions, but rewards for {other}{hint}"
            raise InvalidModel(f"state {names.state(x)} {cause}")


def _distinct(outcomes: list[Outcome]) -> list[Outcome]:
    if len(set(outcomes)) < len(outcomes):
        repeated, _ = Counter(outcomes).most_common(1)[0]
        raise InvalidModel(f"the outcome {short_text(Fraction(repeated))} is listed twice")
    return outcomes
