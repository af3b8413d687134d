"""From the rows and rewards that a reader found to a model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from structured_rl.errors import InputError, InvalidModel, PastLimit
from structured_rl.exact.distributions import Distribution, mixture
from structured_rl.exact.rationals import rational
from structured_rl.formats.fields import unknown
from structured_rl.formats.options import Options
from structured_rl.formats.rewards import LAWS, Reward, by_next_state, certain
from structured_rl.mdp import MDP
from structured_rl.reading.names import Names
from structured_rl.reading.rows import Repairs, row_weights
from structured_rl.reading.tables import check_actions, marks_unavailable, names_of_available, transitions_error
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair

MAX_TRANSITIONS = 2_000_000


class WrittenRow(NamedTuple):
    """The transitions of one pair, with their numbers as the source wrote them. A next state may repeat."""

    successors: Sequence[int]
    chances: Sequence[object]
    rewards: Sequence[object]


class ExactRow(NamedTuple):
    """The transitions of one pair that can happen, with weights in proportion to their probabilities."""

    successors: Sequence[int]
    weights: Sequence[int]
    rewards: Sequence[Fraction]


def check_transitions(count: int) -> None:
    if count > MAX_TRANSITIONS:
        raise PastLimit(f"a model is limited to {MAX_TRANSITIONS:,} transitions")


def from_rows(
    rows: Sequence[Sequence[WrittenRow]],
    law: Callable[[Pair], str],
    names: Names,
    options: Options,
    place: Callable[[Pair], str] = lambda z: "",
) -> MDP:
    """`law(z)` is the source's word for a reward law, or empty. `place(z)` starts a message about the pair."""
    check_actions(list(map(len, rows)), names)
    available = [[a for a, row in enumerate(state) if not _is_unavailable(row)] for state in rows]
    kept_names = names_of_available(names, available)
    pairs = [(x, a) for x, actions in enumerate(available) for a in actions]
    repairs = Repairs(options.normalize, options.saved_by_us)
    exact = repairs.apply(lambda: {z: exact_row(rows[z[0]][z[1]], repairs, names.pair(z), place(z)) for z in pairs})
    # Numbers that vary within a pair are what each transition pays, and so the others of that source are no means.
    varying = {z for z in pairs if not _are_equal(exact[z].rewards)}
    default_law = "deterministic" if varying else ""

    def kernel(z: Pair) -> Kernel:
        word = law(z)
        if word not in LAWS:
            cause = f"has the unknown reward law {unknown(word, filter(None, LAWS))}"
            raise InvalidModel(f"{place(z)}{names.pair(z)} {cause}")
        successors, weights, rewards = exact[z]
        if z in varying:
            return joint_kernel(zip(successors, weights, [_law_of_transition(word, mean) for mean in rewards]))
        return Kernel(_added_up(successors, weights), LAWS[word or default_law](rewards[0]))

    return MDP.of(([kernel((x, a)) for a in actions] for x, actions in enumerate(available)), kept_names)


def exact_row(row: WrittenRow, repairs: Repairs, pair: str, place: str = "") -> ExactRow:
    """Apply the rule for rounded numbers. `pair` and `place` are for messages."""
    where = f"the transitions of {pair}"
    try:
        weights = row_weights(row.chances, repairs, where)
    except InputError as cause:
        raise transitions_error(place + where, cause) from None
    possible = [i for i, weight in enumerate(weights) if weight]
    written = [row.rewards[i] for i in possible]
    where = f"the reward of {pair}"
    try:
        if _are_equal(written):
            rewards = [repairs.reward(written[0], where)] * len(written)
        else:
            rewards = [repairs.reward(number, where) for number in written]
    except InputError as cause:
        raise InvalidModel(f"{place}{where}: {cause}") from None
    return ExactRow([row.successors[i] for i in possible], [weights[i] for i in possible], rewards)


def _added_up(successors: Iterable[int], weights: Iterable[int]) -> Distribution[int]:
    """The law of the next state, where one may be listed more than once."""
    totals = defaultdict[int, int](int)
    for y, weight in zip(successors, weights):
        totals[y] += weight
    return Distribution(totals)


def joint_kernel(transitions: Iterable[tuple[int, int, Distribution[Fraction]]]) -> Kernel:
    """From transitions given as (next state, positive weight, reward law). Those to one state are mixed."""
    parts = defaultdict[int, list[tuple[Fraction, Distribution[Fraction]]]](list)
    for y, weight, law in transitions:
        parts[y].append((Fraction(weight), law))
    p = Distribution({y: sum(weight.numerator for weight, _ in parts[y]) for y in parts})
    return Kernel(p, by_next_state(p, {y: mixture(parts[y]) for y in parts}))


def _law_of_transition(word: str, mean: Fraction) -> Distribution[Fraction]:
    law: Reward = LAWS[word](mean)
    return law if isinstance(law, Distribution) else certain(mean)


def _is_unavailable(row: WrittenRow) -> bool:
    """Whether the reward is −inf, on every transition that can happen."""
    if not row.rewards or _are_equal(row.rewards):
        return any(map(marks_unavailable, row.rewards[:1]))
    unmarked = [chance for chance, reward in zip(row.chances, row.rewards) if not marks_unavailable(reward)]
    return len(unmarked) < len(row.chances) and not any(map(rational, unmarked))


def _are_equal(numbers: Sequence[object]) -> bool:
    return numbers.count(numbers[0]) == len(numbers)


def labelled(states: Sequence[str], actions: Sequence[Sequence[str]]) -> Names:
    """Labels that only count from 0 are no names."""

    def counts(labels: Sequence[str]) -> bool:
        return all(label == str(place) for place, label in enumerate(labels))

    return Names(None if counts(states) else states, None if all(map(counts, actions)) else actions)
