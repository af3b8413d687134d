"""Section 3: ergodicity, policy evaluation, and the optimal gain, bias, gaps, actions and policy."""

from collections.abc import Sequence
from fractions import Fraction

from structured_rl.display.sentences import why_not_ergodic
from structured_rl.exact.distributions import Vector
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.policies import Evaluation, bellman, evaluate
from structured_rl_check.conformance.adapters.contract import Declaration, NoAnswer, NotJudged
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations.conditioning import BEYOND_DOUBLES, WELL_CONDITIONED, Conditioning
from structured_rl_check.conformance.operations.judging import (
    Terms,
    Wrong,
    operation,
    read_action,
    read_list,
    read_number,
    read_table,
    read_truth,
    read_vector,
    worst,
)

MODEL = "transitions", "rewards"


@operation(ModelInput, MODEL, lambda model, _: model.domain == "ergodic")
def judge_is_ergodic(model: ModelInput, answer: object, terms: Terms) -> None:
    """Whether every stationary policy is irreducible; it may be periodic."""
    if read_truth(answer) != (model.domain == "ergodic"):
        raise Wrong(f"the model is {why_not_ergodic(model.mdp) or 'ergodic: every policy is irreducible'}")


def _evaluation(model: ModelInput) -> Evaluation:
    return evaluate(model.mdp, model.policy or ())


@operation(ModelInput, (*MODEL, "policy"), lambda model, _: _evaluation(model).gain)
def judge_gain_of_policy(model: ModelInput, answer: object, terms: Terms) -> None:
    """The gain of the policy, which lists one action per state: one number, or one per state."""
    require_gain(answer, _evaluation(model).gain, Conditioning(model, terms.rounding))


@operation(ModelInput, (*MODEL, "policy"), lambda model, _: _evaluation(model).bias)
def judge_bias_of_policy(model: ModelInput, answer: object, terms: Terms) -> None:
    """Any h with g + h = r + Ph under the policy."""
    values, h = _evaluation(model), read_vector(answer, len(model.mdp.states), "bias")
    x, error = worst(r + p @ h - g - own for r, p, g, own in zip(values.rewards, values.chain.rows, values.gain, h))
    Conditioning(model, terms.rounding).require_small(error, f"in state {x}, g + h = r + p·h fails")


@operation(ModelInput, MODEL, lambda model, _: model.solution.gain)
def judge_gain(model: ModelInput, answer: object, terms: Terms) -> None:
    """The optimal gain: one number, or one per state."""
    require_gain(answer, model.solution.gain, Conditioning(model, terms.rounding))


def require_gain(answer: object, gain: Vector, conditioning: Conditioning) -> None:
    if isinstance(answer, list | tuple):
        received = read_vector(answer, len(gain), "gain")
    else:
        received = Vector([read_number(answer, "the gain")] * len(gain))
    x, error = worst(theirs - ours for theirs, ours in zip(received, gain))
    conditioning.require_small(error, f"the gain of state {x} is off")


@operation(ModelInput, MODEL, lambda model, _: model.solution.bias)
def judge_bias(model: ModelInput, answer: object, terms: Terms) -> None:
    """Any h for which each state has an action with p·g = g(x) and r + p·h = g(x) + h(x)."""
    g, h = model.solution.gain, read_vector(answer, len(model.mdp.states), "bias")
    x, error = worst(
        min(max(abs(k.p @ g - g[x]), abs(k.value(h) - g[x] - h[x])) for k in model.mdp.kernels[x])
        for x in model.mdp.states
    )
    what = f"in state {x}, every action misses p·g = g and g + h = r + p·h"
    Conditioning(model, terms.rounding).require_small(error, what)


def _bias_to_follow(model: ModelInput, terms: Terms) -> Vector:
    """Off ergodic models the bias is not unique, and gaps and actions follow from the adapter's own."""
    if model.domain == "ergodic":
        return model.solution.bias
    try:
        judge_bias.judge(model, own := terms.ask("bias", model), terms)
    except (Wrong, NoAnswer):
        raise NotJudged("off ergodic models this follows from the adapter's bias, which failed") from None
    return read_vector(own, len(model.mdp.states), "bias")


def _has_bias_to_follow(model: ModelInput, declared: Declaration) -> bool:
    return model.domain == "ergodic" or "bias" in declared.operations


def _has_gaps(model: ModelInput, declared: Declaration) -> bool:
    return _has_bias_to_follow(model, declared) and model.solution.gaps is not None


def _shortfalls(row: Sequence[Fraction], among: Sequence[int]) -> list[Fraction]:
    best = max(row[a] for a in among)
    return [best - value for value in row]


@operation(ModelInput, MODEL, lambda model, _: model.solution.gaps, _has_gaps)
def judge_gaps(model: ModelInput, answer: object, terms: Terms) -> None:
    """δ by state and action: the largest r + p·h of the state, less that of the action."""
    mdp, conditioning = model.mdp, Conditioning(model, terms.rounding)
    received = read_table(answer, mdp.shape, "gaps")
    gaps = [_shortfalls(row, range(len(row))) for row in bellman(mdp, _bias_to_follow(model, terms))]
    i, error = worst(received[x][a] - gaps[x][a] for x, a in mdp.pairs)
    what = f"the gap of {mdp.names.pair(mdp.pairs[i])} is off"
    # Breaking a near tie the other way moves the bias by up to the tie's size for each step of mixing.
    conditioning.require_small(error, what, lambda: 2 * conditioning.near_tie * conditioning.kappa)


@operation(ModelInput, MODEL, lambda model, _: model.solution.optimal_actions, _has_bias_to_follow)
def judge_optimal_actions(model: ModelInput, answer: object, terms: Terms) -> None:
    """For each state, all the actions that maximise r + p·h."""
    # When the gain is not constant, O(x) may maximise r + p·h over all actions or over those that keep the gain.
    mdp, g = model.mdp, model.solution.gain
    rows = [read_list(row, None, f"O({x})") for x, row in enumerate(read_list(answer, len(g), "the answer"))]
    listed = [{read_action(a, mdp.shape[x], f"an action of O({x})") for a in row} for x, row in enumerate(rows)]
    q, conditioning = bellman(mdp, _bias_to_follow(model, terms)), Conditioning(model, terms.rounding)
    keeping = [[a for a in mdp.actions(x) if mdp[x, a].p @ g == g[x]] for x in mdp.states]
    try:
        _require_maximisers(listed, q, [mdp.actions(x) for x in mdp.states], conditioning)
    except Wrong:
        _require_maximisers(listed, q, keeping, conditioning)


def _require_maximisers(
    listed: Sequence[set[int]],
    q: Sequence[Sequence[Fraction]],
    candidates: Sequence[Sequence[int]],
    conditioning: Conditioning,
) -> None:
    """A near tie may be listed or not. An exact tie must be, unless rounding errors could hide it."""

    def slack() -> Fraction:
        return conditioning.allowance + 2 * conditioning.near_tie * conditioning.kappa

    for x, among in enumerate(candidates):
        gaps = _shortfalls(q[x], among)
        if not listed[x]:
            raise Wrong(f"O({x}) is empty")
        for a in listed[x]:
            loss = gaps[a] if a in among else conditioning.shortfall((x, a))
            conditioning.require_small(loss, f"action {a} is listed in O({x}), but falls short", slack)
        for a in among:
            if gaps[a] == 0 and a not in listed[x] and _must_be_listed((x, a), listed[x], gaps, conditioning):
                raise Wrong(f"action {a} is missing from O({x}), though its gap is exactly 0")


def _must_be_listed(z: tuple[int, int], listed: set[int], gaps: Sequence[Fraction], conditioning: Conditioning) -> bool:
    if not conditioning.tolerance:
        return True
    twins = conditioning.model.mdp.kernels[z[0]]
    if any(twins[a] == twins[z[1]] for a in listed):
        return True
    if conditioning.near_tie or any(gaps[a] != ZERO for a in listed):
        return False
    if conditioning.kappa * conditioning.scale > WELL_CONDITIONED:
        raise NotJudged(BEYOND_DOUBLES)
    return True


@operation(ModelInput, MODEL, lambda model, _: model.solution.policy)
def judge_gain_optimal_policy(model: ModelInput, answer: object, terms: Terms) -> None:
    """One action per state, of any policy whose gain is optimal in every state."""
    choices = enumerate(read_list(answer, len(model.mdp.states), "the policy"))
    policy = [read_action(a, model.mdp.shape[x], f"policy[{x}]") for x, a in choices]
    x, loss = worst(best - own for best, own in zip(model.solution.gain, evaluate(model.mdp, policy).gain))
    conditioning = Conditioning(model, terms.rounding)
    conditioning.require_small(loss, f"from state {x}, the policy's gain falls short", lambda: conditioning.near_tie)


OPERATIONS = (
    judge_is_ergodic,
    judge_gain_of_policy,
    judge_bias_of_policy,
    judge_gain,
    judge_bias,
    judge_gaps,
    judge_optimal_actions,
    judge_gain_optimal_policy,
)
