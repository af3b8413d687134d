"""From nested sequences, laid out as in a model file, to kernels. Each refusal names the pair and the cause."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.distributions import Distribution, Outcome
from structured_rl.exact.errors import InputError
from structured_rl.exact.rationals import Number, rational, short_text
from structured_rl.exact.rows import distribution
from structured_rl.spec.errors import InvalidModel
from structured_rl.spec.kernel import Kernel, MeanOnly, bernoulli
from structured_rl.spec.names import Names

Transitions: TypeAlias = Collection[Collection[Collection[Number]]]
"""By state and action: a probability for each next state, or a mapping from next state to probability."""

Rewards: TypeAlias = Collection[Collection[Number | Collection[Number] | MeanOnly]]
"""By state and action: a Bernoulli mean, or a mapping from reward to probability."""


def kernels_from(transitions: Transitions, rewards: Rewards, names: Names) -> tuple[tuple[Kernel, ...], ...]:
    rows = [_listed(row, f"the transitions of state {x}") for x, row in enumerate(_listed(transitions, "transitions"))]
    laws = [_listed(row, f"the rewards of state {x}") for x, row in enumerate(_listed(rewards, "rewards"))]
    _check_shape([len(row) for row in rows], [len(row) for row in laws], names)
    return tuple(
        tuple(_kernel(row, law, len(rows), names.pair((x, a))) for a, (row, law) in enumerate(zip(rows[x], laws[x])))
        for x in range(len(rows))
    )


def _check_shape(actions: list[int], rewards: list[int], names: Names) -> None:
    if not actions:
        raise InvalidModel("a model needs at least one state")
    if len(actions) != len(rewards):
        raise InvalidModel(f"the transitions have {len(actions)} states, but the rewards have {len(rewards)}")
    if names.states is not None and len(names.states) != len(actions):
        raise InvalidModel(f"there are {len(names.states)} state names for {len(actions)} states")
    for x, (count, other) in enumerate(zip(actions, rewards)):
        if count == 0:
            raise InvalidModel(f"state {names.state(x)} has no action")
        if count != other:
            raise InvalidModel(f"state {names.state(x)} has transitions for {count} actions, but rewards for {other}")
    if names.actions is not None and [len(row) for row in names.actions] != actions:
        raise InvalidModel("the action names do not match the number of actions of each state")


def _kernel(row: object, reward: object, states: int, where: str) -> Kernel:
    try:
        p = _next_states(row, states)
    except InputError as cause:
        raise InvalidModel(f"the transitions of {where}: {cause}") from cause
    try:
        return Kernel(p, _reward(reward))
    except InputError as cause:
        raise InvalidModel(f"the reward of {where}: {cause}") from cause


def _next_states(row: object, states: int) -> Distribution[int]:
    if not isinstance(row, Mapping):
        if len(entries := _listed(row, "the row")) != states:
            raise InvalidModel(f"the row has {len(entries)} probabilities for {states} states")
        return distribution(range(states), entries)
    indices = [key if type(key) is int else rational(key) for key in row]
    for y in indices:
        if y.denominator != 1 or not 0 <= y < states:
            raise InvalidModel(f"next state {short_text(Fraction(y))} is not one of 0 to {states - 1}")
    return _sparse([int(y) for y in indices], row.values())


def _reward(reward: object) -> Distribution[Fraction] | MeanOnly:
    if isinstance(reward, MeanOnly):
        return reward
    if isinstance(reward, Mapping):
        return _sparse([rational(value) for value in reward], reward.values())
    mean = rational(reward)
    return bernoulli(mean) if 0 <= mean <= 1 else MeanOnly(mean, "a reward lies outside [0, 1]")


def _sparse(outcomes: list[Outcome], probabilities: Collection[object]) -> Distribution[Outcome]:
    if len(set(outcomes)) < len(outcomes):
        raise InvalidModel("an outcome is listed twice")
    return distribution(outcomes, probabilities)


def _listed(value: object, what: str) -> list[object]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Collection):
        raise InvalidModel(f"{what} must be a list")
    return list(value)
