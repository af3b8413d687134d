"""Known mistakes in solving a model, and the traits of models on which solvers fail."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import gcd

import structured_rl as srl
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.beyond.discounting import restarting
from structured_rl.spec.model import MDP
from structured_rl.spec.policies import evaluate
from structured_rl_check.conformance.diagnosis.mistakes import Mistake, Trait, right_for, scaled_by
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations import AnyOperation
from structured_rl_check.conformance.operations.conditioning import Conditioning
from structured_rl_check.conformance.operations.judging import Terms, read_number
from structured_rl_check.conformance.operations.other_solvers import discounted_values
from structured_rl_check.generator.random_models import kernel_with_mean

_DISCOUNTS = "0.9", "0.95", "0.99", "0.995", "0.999", "0.9999", "0.99999", "0.999999"
_GAINS = "gain", "gain_of_policy"
_ACTIONS = "optimal_actions", "gain_optimal_policy"
_AVERAGE_REWARD = *_GAINS, *_ACTIONS, "bias", "bias_of_policy", "gaps"
_BEST_VALUES = "gain", "bias", "discounted_values", "horizon_values", "optimistic_gain"


def mistakes(name: str) -> Iterator[tuple[str, Mistake]]:
    if name in _GAINS:
        yield "one gain is given for all states; return one per state, or declare a narrower domain", _one_states_gain
    if name == "optimal_actions":
        yield "tied actions are dropped: it takes one argmax, or compares floats with ==", _drops_ties
    if name in _AVERAGE_REWARD and name not in _ACTIONS:
        yield "the sign is reversed", scaled_by(-ONE)
        yield "it is twice too large, as after an aperiodicity transform that is not undone", scaled_by(Fraction(2))
        yield "it is half of the answer, as after an aperiodicity transform that is not undone", scaled_by(ONE / 2)
    if name in _AVERAGE_REWARD or name in _BEST_VALUES:
        yield "it minimises the reward", right_for(_with_rewards(lambda r: -r), -ONE if name in _BEST_VALUES else ONE)
        yield "rewards are clipped to [0, 1]", right_for(_with_rewards(lambda r: min(max(r, ZERO), ONE)))
        yield "transitions are read as [action][state], not [state][action]", right_for(_transposed)
    if name in _BEST_VALUES:
        yield "only the first action is used", _keeping(lambda mdp, x: [0])
        yield "the last action is left out", _keeping(lambda mdp, x: mdp.actions(x)[:-1] or [0])
        yield "it follows the best immediate reward", _keeping(lambda mdp, x: [_greedy(mdp, x)])
    if name in _AVERAGE_REWARD:
        yield from _discounts(name)


def traits(name: str) -> Iterator[tuple[str, Trait]]:
    if name in _AVERAGE_REWARD or name in _BEST_VALUES:
        yield "every failing model has action sets that differ by state; see `ragged`", lambda model: model.is_ragged
    if name in _AVERAGE_REWARD:
        yield "every failing model is periodic, where plain value iteration never settles", is_periodic
        yield "every failing model has a near tie: a tolerance is too loose", _has_near_tie
        yield "every failing model mixes slowly: an iteration stops too early", _is_slow
        yield (
            "every failing model is periodic or slow: an iteration stops early",
            lambda m: is_periodic(m) or _is_slow(m),
        )
    if name in _AVERAGE_REWARD or name in _BEST_VALUES:
        yield "every failing model has a negative reward", lambda model: min(map(min, model.mdp.mean_rewards)) < 0
    if name in _AVERAGE_REWARD:
        yield 'no failing model is communicating; domain = "communicating" leaves them out', lambda m: m.domain == "all"
        yield 'no failing model is ergodic; domain = "ergodic" leaves them out', lambda model: model.domain != "ergodic"


def _discounts(name: str) -> Iterator[tuple[str, Mistake]]:
    for written in _DISCOUNTS:
        cause, discount = f"a discount of {written} stands in for the long-run average", Fraction(written)
        if name in _GAINS:
            yield cause, partial(_discounted_value, discount, 1 - discount)
            yield f"it is the value at a discount of {written}", partial(_discounted_value, discount, ONE)
        elif name in _ACTIONS:  # Many discounts give the same actions.
            yield "a discount stands in for the long-run average", right_for(partial(_restarting, discount))
        else:
            yield cause, right_for(partial(_restarting, discount))


def _with_rewards(change: Callable[[Fraction], Fraction]) -> Callable[[ModelInput], ModelInput]:
    return lambda model: model.mapped(lambda k: kernel_with_mean(k.p, change(k.r)))


def _keeping(kept: Callable[[MDP, int], Sequence[int]]) -> Mistake:
    return right_for(lambda model: model.keeping([kept(model.mdp, x) for x in model.mdp.states]))


def _greedy(mdp: MDP, x: int) -> int:
    return max(mdp.actions(x), key=lambda a: mdp[x, a].r)


def _restarting(discount: Fraction, model: ModelInput) -> ModelInput:
    return replace(model, mdp=restarting(model.mdp, discount))


def _discounted_value(
    discount: Fraction, factor: Fraction, operation: AnyOperation, model: ModelInput, answer: object, terms: Terms
) -> bool:
    """The answer is factor · V: by state, or of one state, or on average."""
    chosen = model.keeping([[a] for a in model.policy]) if model.policy else model
    values = [factor * value for value in discounted_values(replace(chosen, discount=discount))]
    slack = (terms.tolerance + Fraction(1, 10**7)) * max(ONE, *map(abs, values))
    if isinstance(answer, list):
        return all(abs(read_number(entry, "") - value) <= slack for entry, value in zip(answer, values))
    return any(abs(read_number(answer, "") - value) <= slack for value in [*values, sum(values, ZERO) / len(values)])


def _one_states_gain(operation: AnyOperation, model: ModelInput, answer: object, terms: Terms) -> bool:
    gains = evaluate(model.mdp, model.policy or model.solution.policy).gain
    received = [read_number(entry, "") for entry in (answer if isinstance(answer, list) else [answer])]
    low, high = min(received), max(received)
    return any(max(high - g, g - low) <= terms.tolerance * max(ONE, abs(g)) for g in gains)


def _drops_ties(operation: AnyOperation, model: ModelInput, answer: object, terms: Terms) -> bool:
    pairs = zip(answer, model.solution.optimal_actions) if isinstance(answer, list) else ()
    subsets = (row and set(row) <= set(best) for row, best in pairs)
    return operation.accepts(model, answer, terms) or all(subsets)


def _transposed(model: ModelInput) -> ModelInput:
    mdp = model.mdp
    if model.is_ragged or mdp.shape[0] != len(mdp.states):
        return model
    return replace(model, mdp=srl.MDP.of(mdp.table(lambda z: kernel_with_mean(mdp[z[::-1]].p, mdp[z].r))))


def is_periodic(model: ModelInput) -> bool:
    """Whether the optimal policy has a recurrent class whose cycles' lengths share a factor."""
    chain = evaluate(model.mdp, model.solution.policy).chain
    for states in chain.recurrent_classes:
        depth, order = {min(states): 0}, [min(states)]
        for x in order:
            new = [y for y in chain.rows[x] if y not in depth]
            order += new
            depth |= dict.fromkeys(new, depth[x] + 1)
        if gcd(*(depth[x] + 1 - depth[y] for x in states for y in chain.rows[x])) > 1:
            return True
    return False


def _is_slow(model: ModelInput) -> bool:
    return Conditioning(model, ZERO).kappa > 15


def _has_near_tie(model: ModelInput) -> bool:
    return (model.solution.min_gap or ONE) < Fraction(1, 100)
