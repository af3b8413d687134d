"""The transitions and rewards of a model file."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from structured_rl.errors import InputError, InvalidNumber
from structured_rl.exact.distributions import Distribution
from structured_rl.exact.rationals import rational
from structured_rl.formats.fields import unknown, written
from structured_rl.formats.options import Options
from structured_rl.formats.reward_laws import with_law
from structured_rl.mdp import MDP, reward_form, sparse_form
from structured_rl.reading.laws import marks_unavailable
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import Reward
from structured_rl.reading.tables import nested
from structured_rl.spec import model


def read_tables(transitions: Any, rewards: Any, names: Names, options: Options) -> MDP:
    if names.states:
        numbered = {name: x for x, name in enumerate(names.states) if not _is_number(name)}
        transitions = [[_numbered(row, numbered) for row in state] for state in nested(transitions, "transitions")]
    if any(map(marks_unavailable, chain(*nested(rewards, "rewards")))):
        raise InputError('a reward is -inf; leave out an action that a state lacks, and name the others in "actions"')
    return with_law(MDP(transitions, rewards, names, normalize=options.normalize), options.rewards)


def refuse_two_readings(transitions: object, names: Names) -> None:
    """A number in a sparse row is an index. If states are named by numbers, its writer may have meant their names."""
    named = {name: x for x, name in enumerate(names.states or ())}
    rows = chain(*nested(transitions, "transitions")) if named else ()
    keys = {key for row in rows if isinstance(row, dict) for key in row}
    if not keys <= set(named):
        return
    for key in sorted(filter(_is_number, keys)):
        if rational(key) != named[key]:
            raise InputError(
                f'the next state "{key}" could be an index, or the name of the state with index {named[key]}; '
                'write each row as a list, or add "format": 1 to say that numbers are indices from 0'
            )


def tables_document(mdp: model.MDP) -> dict[str, object]:
    return {
        "transitions": [[row_document(kernel.p, len(mdp.states)) for kernel in state] for state in mdp.kernels],
        "rewards": [[reward_document(kernel.reward) for kernel in state] for state in mdp.kernels],
    }


def row_document(p: Distribution[int], states: int) -> object:
    return [written(p[y]) for y in range(states)] if states <= 3 * len(p) else sparse_form(p, written)


def reward_document(reward: Reward) -> object:
    return reward_form(reward, written)


def _is_number(text: str) -> bool:
    try:
        rational(text)
    except InvalidNumber:
        return False
    return True


def _numbered(row: object, numbered: Mapping[str, int]) -> object:
    """A sparse row may call a next state by a name that is not a number."""
    if not numbered or not isinstance(row, dict):
        return row
    for key in row:
        if key not in numbered and not _is_number(key):
            raise InputError(f"a row leads to the unknown state {unknown(key, numbered)}")
    return {numbered.get(key, key): chance for key, chance in row.items()}
