"""Gymnasium's toy-text tables and StatisticalRL's environments. Neither package is needed to read an object."""

import numbers
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from structured_rl.errors import InvalidModel
from structured_rl.exact.distributions import Distribution
from structured_rl.exact.rationals import ONE
from structured_rl.formats.fields import inside
from structured_rl.formats.options import Options, ReadingNote
from structured_rl.mdp import MDP
from structured_rl.reading.floats import as_meant
from structured_rl.reading.laws import Row, added_up
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import MeanOnly
from structured_rl.reading.rows import Repairs
from structured_rl.reading.tables import finite_law, index, listed, next_states
from structured_rl.spec.model import Pair

_HARMLESS_WRAPPERS = ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker")
_MOST_VALUES = 1000


@dataclass(frozen=True)
class Continuous(MeanOnly):
    """A law that is not finitely supported. No file that we write holds it."""

    cause: str = "a reward law is continuous or otherwise not finitely supported, so only its mean is kept"


def from_environment(source: object, options: Options) -> MDP:
    """An environment, or its table P alone."""
    env = _unwrapped(source)
    repairs = Repairs(options.normalize)
    if hasattr(env, "arms"):
        return MDP.from_rows([list(map(_arm, env.arms))], Names(), repairs)
    table = env if isinstance(env, Mapping) else getattr(env, "P", None)
    if table is None:
        raise InvalidModel(f"{type(env).__name__} is not a path, a pair (P, R) or an environment with a table P")
    if getattr(env, "fickle_passenger", False):
        raise InvalidModel("Taxi's table P leaves out the fickle passenger, so it would be another model")
    states = _numbered(table, "the states of P")
    sink = len(states)
    rows = []
    for x, state in enumerate(states):
        actions = _numbered(state, f"the actions of state {x}")
        rows.append([_row(env, steps, (x, a), sink, repairs) for a, steps in enumerate(actions)])
    if not any(sink in row.successors for state in rows for row in state):
        return MDP.from_rows(rows, Names(), repairs)
    if options.termination == "restart":
        start = _start(env, sink, options, repairs)
        for x, state in enumerate(rows):
            rows[x] = [_restarted(row, (x, a), sink, start, repairs) for a, row in enumerate(state)]
        return MDP.from_rows(rows, Names(), repairs)
    if options.termination == "sink":
        note = "episodes end in the added state 'sink', which pays nothing for ever. So a policy that ends them has "
        warnings.warn(note + "gain 0, and its total reward shows only in the bias", ReadingNote, stacklevel=4)
        rows.append([Row([sink], [1], [0], "deterministic")])
        return MDP.from_rows(rows, Names([*map(str, range(sink)), "sink"]), repairs)
    raise InvalidModel(
        "its episodes end, so say what follows: --termination restart, or --termination sink for a final state "
        "with no reward, which makes the gain 0 (termination=… when loading)"
    )


def _arm(arm: Any) -> Row:
    reward = arm.mean if type(arm).__name__ == "Bernoulli" else Continuous(as_meant(arm.mean))
    return Row([0], [1], [reward], "bernoulli")


def _unwrapped(env: Any) -> Any:
    while getattr(env, "unwrapped", env) is not env:
        if (wrapper := type(env).__name__) not in _HARMLESS_WRAPPERS:
            raise InvalidModel(f"the table P knows nothing of the wrapper {wrapper}; pass env.unwrapped to ignore it")
        env = env.env
    return env


def _numbered(table: object, what: str) -> list[object]:
    if not isinstance(table, Mapping):
        return listed(table, what)
    if set(table) != set(range(len(table))):
        raise InvalidModel(f"{what} must be numbered from 0 without a gap")
    return [table[place] for place in range(len(table))]


def _row(env: Any, steps: object, z: Pair, sink: int, repairs: Repairs) -> Row:
    """Gymnasium lists (probability, next state, reward, terminated). StatisticalRL keeps the reward apart."""
    with inside(f"the transitions of {Names().pair(z)}"):
        parts = [listed(step, "each") for step in listed(steps, "they")]
        if not all(len(step) in (3, 4) for step in parts):
            raise InvalidModel("each must be (probability, next state, reward, terminated)")
        if any(step[-1] not in (False, True) for step in parts):
            raise InvalidModel("the last entry of each says whether the episode ends, so it must be true or false")
        targets = [index(step[1], sink, "next state") for step in parts]
    successors = [sink if step[-1] else y for step, y in zip(parts, targets)]
    chances = [step[0] for step in parts]
    if all(len(step) == 4 for step in parts):
        return Row(successors, chances, [step[2] for step in parts], "deterministic")
    try:
        paid = env.R[z[0]][z[1]]
    except (AttributeError, LookupError, TypeError):
        raise InvalidModel(f"P holds no reward for {Names().pair(z)}, and neither does a table R beside it") from None
    reward, law = _reward(paid, repairs, f"the reward of {Names().pair(z)}")
    return Row(successors, chances, [reward], law)


def _start(env: object, states: int, options: Options, repairs: Repairs) -> Distribution[int]:
    start = options.start
    if start is None:
        start = getattr(env, "initial_state_distrib", getattr(env, "isd", None))
    if start is None:
        raise InvalidModel("a restart needs start=…, a state or a probability for each state")
    with inside(name := "the distribution of the first state"):
        first, chances = next_states(start if hasattr(start, "__len__") else {start: 1}, states)
        return added_up(first, repairs.weights(chances, name))


def _restarted(row: Row, z: Pair, sink: int, start: Distribution[int], repairs: Repairs) -> Row:
    """What led to the sink leads to the start, and pays the same."""
    if sink not in row.successors:
        return row
    with inside(name := f"the transitions of {Names().pair(z)}"):
        weights = repairs.weights(row.chances, name)
    steps = []
    for y, weight, reward in zip(row.successors, weights, cycle(row.rewards)):
        shares = start if y == sink else {y: ONE}
        steps += [(successor, share * weight / sum(weights), reward) for successor, share in shares.items()]
    successors, chances, rewards = zip(*steps)
    return Row(successors, chances, rewards, row.law)


def _reward(law: Any, repairs: Repairs, name: str) -> tuple[object, str]:
    """A mean, one of StatisticalRL's Diracs or a frozen distribution of SciPy, as a `Row` holds it."""
    if isinstance(law, numbers.Number) or not hasattr(law, "mean"):
        return law, ""
    if type(law).__name__ == "Dirac":
        return law.mean(), "deterministic"
    values = _finite_support(law)
    if values is None:
        return Continuous(repairs.number(law.mean(), name)), ""
    if values == [0, 1]:
        return law.mean(), "bernoulli"
    return finite_law(dict(zip(values, law.pmf(values))), repairs, name), ""


def _finite_support(law: Any) -> list[object] | None:
    if not hasattr(law, "pmf"):
        return None
    least, greatest = law.support()
    if greatest - least >= _MOST_VALUES:
        return None
    values = getattr(getattr(law, "dist", law), "xk", None)
    if values is None:
        return [least + step for step in range(round(greatest - least) + 1)]
    return listed(values, "the values")
