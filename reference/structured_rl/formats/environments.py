"""Gymnasium's toy-text tables and StatisticalRL's environments. Neither package is needed to read an object."""

import numbers
import warnings
from collections.abc import Mapping
from typing import Any

from structured_rl.errors import InvalidModel
from structured_rl.exact.distributions import Distribution, bernoulli
from structured_rl.exact.rationals import ZERO
from structured_rl.formats.assembly import ExactRow, WrittenRow, exact_row, joint_kernel, labelled
from structured_rl.formats.fields import inside
from structured_rl.formats.options import Options, ReadingNote
from structured_rl.formats.rewards import Continuous, Reward, certain, unstated
from structured_rl.mdp import MDP
from structured_rl.reading.names import Names
from structured_rl.reading.rows import Repairs
from structured_rl.reading.tables import check_actions, index, listed, next_states, reward_law
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair

_HARMLESS_WRAPPERS = ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker")
_CONTINUOUS = "a reward law is continuous or otherwise not finitely supported, so only its mean is kept"
_MOST_VALUES = 1000
_END = -1
"""Stands for the next state of a step that ends its episode."""


def from_environment(source: object, options: Options) -> MDP:
    """An environment, or its table P alone."""
    env = _unwrapped(source)
    repairs = Repairs(options.normalize)
    if hasattr(env, "arms"):
        return repairs.apply(lambda: _from_arms(env, repairs))
    table = env if isinstance(env, Mapping) else getattr(env, "P", None)
    if table is None:
        raise InvalidModel(f"{type(env).__name__} is not a path, a pair (P, R) or an environment with a table P")
    if getattr(env, "fickle_passenger", False):
        raise InvalidModel("Taxi's table P leaves out the fickle passenger, so it would be another model")
    states = _numbered(table, "the states of P")
    entries = [_numbered(state, f"the actions of state {x}") for x, state in enumerate(states)]
    check_actions(list(map(len, entries)), Names())
    rows = [[_row(steps, (x, a), len(states)) for a, steps in enumerate(state)] for x, state in enumerate(entries)]
    ends = any(_END in row.successors for state in rows for row in state)
    after_end = _after_termination(env, len(states), options) if ends else Distribution({0: 1})

    def kernel(x: int, a: int) -> Kernel:
        row, pair = rows[x][a], Names().pair((x, a))
        if None not in row.rewards:
            return _kernel(exact_row(row, repairs, pair), after_end)
        if not hasattr(env, "R"):
            raise InvalidModel("the entries of P hold no rewards, and there is no table R beside it")
        unpaid = row._replace(rewards=[0] * len(row.rewards))
        p = _kernel(exact_row(unpaid, repairs, pair), after_end).p
        return Kernel(p, _law(env.R[x][a], repairs, f"the reward of {pair}"))

    kernels = repairs.apply(lambda: [[kernel(x, a) for a in range(len(state))] for x, state in enumerate(rows)])
    if len(states) not in after_end:
        return MDP.of(kernels)
    sink = [Kernel(after_end, certain(ZERO))]
    return MDP.of([*kernels, sink], labelled([*map(str, range(len(states))), "sink"], []))


def _from_arms(env: Any, repairs: Repairs) -> MDP:
    kernels = []
    for a, arm in enumerate(env.arms):
        mean = repairs.reward(arm.mean, f"the reward of arm {a}")
        law = bernoulli(mean) if type(arm).__name__ == "Bernoulli" else Continuous(mean, _CONTINUOUS)
        kernels.append(Kernel(Distribution({0: 1}), law))
    return MDP.of([kernels])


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


def _row(steps: object, z: Pair, states: int) -> WrittenRow:
    """Gymnasium lists (probability, next state, reward, terminated). StatisticalRL keeps the reward apart."""
    successors, chances, rewards = [], [], []
    with inside(f"the transitions of {Names().pair(z)}"):
        for step in listed(steps, "they"):
            parts = listed(step, "each")
            if len(parts) not in (3, 4):
                raise InvalidModel("each must be (probability, next state, reward, terminated)")
            y = index(parts[1], states, "next state")
            successors.append(_END if parts[-1] else y)
            chances.append(parts[0])
            rewards.append(parts[2] if len(parts) == 4 else None)
    return WrittenRow(successors, chances, rewards)


def _after_termination(env: object, states: int, options: Options) -> Distribution[int]:
    if options.termination is None:
        raise InvalidModel(
            "its episodes end, so say what follows: --termination restart, or --termination sink for a final state "
            "with no reward, which makes the gain 0 (termination=… when loading)"
        )
    if options.termination == "sink":
        note = "episodes end in the added state 'sink', which pays nothing for ever. So a policy that ends them has "
        warnings.warn(note + "gain 0, and its total reward shows only in the bias", ReadingNote, stacklevel=4)
        return Distribution({states: 1})
    start = options.start
    if start is None:
        start = getattr(env, "initial_state_distrib", getattr(env, "isd", None))
    if start is None:
        raise InvalidModel("a restart needs start=…, a state or a probability for each state")
    row = start if hasattr(start, "__len__") else {start: 1}
    repairs, name = Repairs(options.normalize), "the distribution of the first state"
    with inside(name):
        return repairs.apply(lambda: next_states(row, states, repairs, name))


def _kernel(row: ExactRow, after_end: Distribution[int]) -> Kernel:
    transitions = []
    for y, weight, reward in zip(*row):
        shares = after_end.weights if y == _END else {y: after_end.total}
        transitions += [(successor, weight * share, certain(reward)) for successor, share in shares.items()]
    return joint_kernel(transitions)


def _law(law: Any, repairs: Repairs, name: str) -> Reward:
    """One of StatisticalRL's Diracs, a frozen distribution of SciPy, or a mean."""
    if isinstance(law, numbers.Number):
        return unstated(repairs.reward(law, name))
    if type(law).__name__ == "Dirac":
        return certain(repairs.reward(law.mean(), name))
    values = _finite_support(law)
    if values is None:
        return Continuous(repairs.reward(law.mean(), name), _CONTINUOUS)
    if values == [0, 1]:
        return bernoulli(repairs.reward(law.mean(), name))
    return reward_law(dict(zip(values, law.pmf(values))), repairs, name)


def _finite_support(law: Any) -> list[object] | None:
    if not hasattr(law, "pmf"):
        return None
    least, greatest = law.support()
    if greatest - least >= _MOST_VALUES:
        return None
    values = getattr(getattr(law, "dist", law), "xk", None)
    return listed(range(int(least), int(greatest) + 1) if values is None else values, "the values")
