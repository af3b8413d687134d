"""From the rows that a reader found to the laws of a model. Each refusal names the pair and the cause."""

import math
import numbers
import reprlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

from structured_rl.errors import InputError, InvalidModel, PastLimit
from structured_rl.exact.distributions import Distribution, mixture
from structured_rl.exact.rationals import rational
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import LAWS, ByNextState, MeanOnly, Reward, certain
from structured_rl.reading.rows import EmptyRow, Repairs

Laws: TypeAlias = tuple[Distribution[int], Reward]
"""Those of one pair: of its next state, and of its reward."""

MAX_STATES = 200_000
MAX_PAIRS = 1_000_000
MAX_TRANSITIONS = 2_000_000
_READ = (Distribution, MeanOnly)


class Row(NamedTuple):
    """The transitions of one pair, with their numbers as the source wrote them. A next state may repeat."""

    successors: Sequence[int]
    chances: Sequence[Any]
    rewards: Sequence[Any]
    """One for each transition, or one for all. Each is a number or a `Reward`."""
    law: str = ""
    """The source's word for the law that goes with a number."""
    place: str = ""
    """What starts a message about the pair."""


def laws_of(rows: Sequence[Sequence[Row]], names: Names, repairs: Repairs) -> tuple[list[list[Laws]], Names]:
    """The laws of the available actions by state, and their names."""
    check_actions(list(map(len, rows)), names)
    available = [[a for a, row in enumerate(state) if not _is_unavailable(row)] for state in rows]
    if not all(available):
        raise InvalidModel(f"state {names.state(available.index([]))} has no action, since each has the reward -inf")
    exact = [[_exact(rows[x][a], names.pair((x, a)), repairs) for a in actions] for x, actions in enumerate(available)]
    repairs.report()
    if names.actions or any(actions[-1] >= len(actions) for actions in available):  # Numbers that move become names.
        names = Names(names.states, [[names.action(x, a) for a in actions] for x, actions in enumerate(available)])
    # Numbers that vary within a pair are what each transition pays, and so the others of that source are no means.
    default = "deterministic" if any(len(row.rewards) > 1 for state in exact for row in state) else ""
    return [[_laws(row, row.law or default) for row in state] for state in exact], names


def _exact(row: Row, pair: str, repairs: Repairs) -> Row:
    """The transitions that can happen, with integer weights and exact rewards. Equal rewards become one."""
    where = f"the transitions of {pair}"
    try:
        weights = repairs.weights(row.chances, where)
    except InputError as cause:
        advice = "; if the state lacks this action, give it the reward -inf" if isinstance(cause, EmptyRow) else ""
        raise InvalidModel(f"{row.place}{where}: {cause}{advice}") from None
    where = f"the reward of {pair}"
    paid = row.rewards if len(row.rewards) == 1 else _one_if_equal(list(compress(row.rewards, weights)))
    try:
        rewards = [each if isinstance(each, _READ) else repairs.number(each, where) for each in paid]
    except InputError as cause:
        raise InvalidModel(f"{row.place}{where}: {cause}") from None
    if row.law not in LAWS:
        raise InvalidModel(f"{row.place}{where}: its law is bernoulli or deterministic, not {reprlib.repr(row.law)}")
    return Row(list(compress(row.successors, weights)), list(filter(None, weights)), _one_if_equal(rewards), row.law)


def _laws(row: Row, word: str) -> Laws:
    """If transitions pay differently, the reward laws of those to one state are mixed."""
    p = added_up(row.successors, row.chances)
    paid = [LAWS[word](reward) if type(reward) is Fraction else reward for reward in row.rewards]
    if len(paid) == 1:
        return p, paid[0]
    parts = defaultdict[int, list[tuple[Fraction, Distribution[Fraction]]]](list)
    for y, weight, law in zip(row.successors, row.chances, paid):
        parts[y].append((Fraction(weight), certain(law.value) if isinstance(law, MeanOnly) else law))
    laws = {y: mixture(parts[y]) for y in sorted(p)}
    if len(distinct := set(laws.values())) == 1:
        return p, distinct.pop()
    cause = "a reward depends on the next state, but the paper draws the two independently"
    return p, ByNextState(mixture((p[y], laws[y]) for y in p).mean(), cause, tuple(laws.items()))


def added_up(outcomes: Iterable[Any], weights: Iterable[int]) -> Distribution[Any]:
    totals: dict[Any, int] = {}
    for outcome, weight in zip(outcomes, weights):
        totals[outcome] = totals.get(outcome, 0) + weight
    return Distribution(totals)


def _one_if_equal(rewards: Sequence[Any]) -> Sequence[Any]:
    return rewards[:1] if rewards.count(rewards[0]) == len(rewards) else rewards


def marks_unavailable(reward: object) -> bool:
    """A reward of −inf says that the state lacks the action, as in QuantEcon."""
    if isinstance(reward, str):
        return reward.strip().lower() in ("-inf", "-infinity", "−inf")
    return type(reward) is not Fraction and isinstance(reward, (float, Decimal, numbers.Real)) and reward == -math.inf


def _is_unavailable(row: Row) -> bool:
    """Whether the reward is −inf, on every transition that can happen."""
    if not any(map(marks_unavailable, row.rewards and _one_if_equal(row.rewards))):
        return False
    return not any(rational(chance) for chance, paid in zip(row.chances, row.rewards) if not marks_unavailable(paid))


def check_size(states: int = 0, pairs: int = 0, transitions: int = 0) -> None:
    if states > MAX_STATES or pairs > MAX_PAIRS:
        raise PastLimit(f"a model is limited to {MAX_STATES:,} states and {MAX_PAIRS:,} pairs")
    if transitions > MAX_TRANSITIONS:
        raise PastLimit(f"a model is limited to {MAX_TRANSITIONS:,} transitions")


def check_actions(actions: list[int], names: Names) -> None:
    """Given the number of actions of each state: the model is neither empty nor too large, and the names fit it."""
    if not actions:
        raise InvalidModel("a model needs at least one state")
    check_size(len(actions), sum(actions))
    if names.states is not None and len(names.states) != len(actions):
        raise InvalidModel(f"there are {len(names.states)} state names for {len(actions)} states")
    if 0 in actions:
        raise InvalidModel(f"state {names.state(actions.index(0))} has no action")
    if names.actions is not None and [len(row) for row in names.actions] != actions:
        raise InvalidModel("the action names do not match the number of actions of each state")
