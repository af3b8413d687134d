"""The transitions and rewards of a model file."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import chain
from typing import Any

from structured_rl.errors import InputError, InvalidNumber
from structured_rl.exact.distributions import Distribution, Outcome, bernoulli
from structured_rl.exact.rationals import ZERO, exact_text, rational
from structured_rl.formats.fields import Form, inside, unknown, validated, written
from structured_rl.formats.options import Options
from structured_rl.formats.rewards import ByNextState, Reward, awaits_law, by_next_state, certain, unstated, with_law
from structured_rl.mdp import MDP
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import MeanOnly
from structured_rl.reading.rows import Repairs
from structured_rl.reading.tables import index, marks_unavailable, nested, read_laws, reward_law
from structured_rl.spec import model
from structured_rl.spec.kernel import Kernel


class _Mean(Form):
    mean: Any
    reason: str | None = None


class _ByNextState(Form):
    by_next_state: dict[str, Any]


def read_tables(transitions: object, rewards: object, names: Names, options: Options) -> MDP:
    if names.states:
        numbered = {name: x for x, name in enumerate(names.states) if not _is_number(name)}
        transitions = [[_numbered(row, numbered) for row in state] for state in nested(transitions, "transitions")]
    entries = nested(rewards, "rewards")
    if any(map(marks_unavailable, chain(*entries))):
        raise InputError('a reward is -inf; leave out an action that a state lacks, and name the others in "actions"')
    # These forms may need the transitions, so they are read after the rest.
    late = {(x, a): entry for x, state in enumerate(entries) for a, entry in enumerate(state) if _is_lawless(entry)}
    plain = [[0 if (x, a) in late else entry for a, entry in enumerate(state)] for x, state in enumerate(entries)]
    table, _ = read_laws(transitions, plain, names, options.normalize)
    repairs = Repairs(options.normalize)
    for (x, a), entry in late.items():
        p, _reward = table[x][a]
        with inside(where := f"the reward of {names.pair((x, a))}"):
            table[x][a] = p, _lawless(entry, p, len(table), repairs, where)
    repairs.report()
    return with_law(MDP.of(([Kernel(p, reward) for p, reward in state] for state in table), names), options.rewards)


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
    return [written(p[y]) for y in range(states)] if states <= 3 * len(p) else _sparse_document(p)


def reward_document(reward: Reward) -> object:
    mean = reward.mean()
    if isinstance(reward, ByNextState):
        laws = {str(y): written(law.mean()) if len(law) == 1 else _sparse_document(law) for y, law in reward.laws}
        return {"by_next_state": laws}
    if not isinstance(reward, MeanOnly):
        return written(mean) if 0 <= mean <= 1 and reward == bernoulli(mean) else _sparse_document(reward)
    if not awaits_law(reward):
        return {"mean": written(mean), "reason": reward.cause}
    return {"mean": written(mean)} if 0 <= mean <= 1 else written(mean)


def _sparse_document(law: Distribution[Outcome]) -> dict[str, object]:
    return {exact_text(outcome): written(law[outcome]) for outcome in sorted(law)}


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


def _is_lawless(entry: object) -> bool:
    return isinstance(entry, dict) and ("mean" in entry or "by_next_state" in entry)


def _lawless(entry: object, p: Distribution[int], states: int, repairs: Repairs, where: str) -> Reward:
    if isinstance(entry, dict) and "mean" in entry:
        given = validated(entry, _Mean)
        mean = repairs.reward(given.mean, where)
        if given.reason is None:
            return unstated(mean)
        if not (given.reason and given.reason.isprintable()):
            raise InputError("the reason must be one line of text")
        return MeanOnly(mean, given.reason)
    paid = validated(entry, _ByNextState).by_next_state
    laws: dict[int, Distribution[Fraction]] = {}
    for key, value in paid.items():
        law = reward_law(value, repairs, where) if isinstance(value, dict) else certain(repairs.reward(value, where))
        assert isinstance(law, Distribution)
        laws[index(key, states, "next state")] = law
    if len(laws) < len(paid):
        raise InputError("a next state is listed twice")
    return by_next_state(p, {y: laws.get(y, certain(ZERO)) for y in p})
