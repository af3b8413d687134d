"""Known mistakes. One is named only if making it gives the adapter's answer on every case, failed or passed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from msgspec import structs

import structured_rl as srl
from structured_rl.errors import Undecided
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.enclosures import interval
from structured_rl.exact.functions import log
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.algorithm import step
from structured_rl.spec.beyond.discounting import restarting
from structured_rl.spec.conformity import conforms
from structured_rl.spec.policies import evaluate
from structured_rl_check.conformance.adapters.contract import NotJudged
from structured_rl_check.conformance.auditing import paper_decides
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput
from structured_rl_check.conformance.inputs.flat_inputs import KinfInput, KlInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation
from structured_rl_check.conformance.operations.judging import Terms, Wrong, read_extended, read_number
from structured_rl_check.conformance.operations.other_solvers import discounted_values
from structured_rl_check.conformance.results import Judgement
from structured_rl_check.generator.random_models import kernel_with_mean

Mistake: TypeAlias = Callable[[AnyOperation, Any, Any, Terms], bool]
"""Whether making it gives this answer. It takes the operation, its input and the answer."""
Catalogue: TypeAlias = Iterator[tuple[str, Mistake]]

_FEWEST_CASES = 10
"""A few answers fit many mistakes by chance."""
_MOST_STATES = 30
"""Each mistake costs an exact solution, which past this size is no longer instant."""
_DISCOUNTS = "0.9", "0.95", "0.99", "0.995", "0.999", "0.9999", "0.99999", "0.999999"
_GAINS = "gain", "gain_of_policy"
_ACTIONS = "optimal_actions", "gain_optimal_policy"
_AVERAGE_REWARD = *_GAINS, *_ACTIONS, "bias", "bias_of_policy", "gaps"
_BEST_VALUES = "gain", "bias", "discounted_values", "horizon_values", "optimistic_gain"


def reproducing_mistake(
    operation: AnyOperation, failures: Sequence[Judgement], passes: Sequence[Judgement], terms: Terms
) -> str | None:
    if len(failures) + len(passes) < _FEWEST_CASES:
        return None
    in_floats = replace(terms, declared=structs.replace(terms.declared, arithmetic="float"))
    catalogue = [("the answers are rounded", _right_for())] if terms.exact else []
    for mistakes in _in_planning, _in_divergences, _in_other_solvers, _in_del:
        catalogue += mistakes(operation.name)
    for cause, mistake in catalogue:
        on_failures = partial(_verdicts, mistake, operation, failures, in_floats)
        on_passes = _verdicts(mistake, operation, passes, in_floats)
        if all(on_failures()) and any(on_failures()) and all(on_passes):
            return cause
    return None


def _verdicts(mistake: Mistake, operation: AnyOperation, cases: Sequence[Judgement], terms: Terms) -> Iterator[bool]:
    """A case that cannot be judged speaks neither for nor against."""
    for each in cases:
        if not isinstance(each.case.input, ModelInput) or len(each.case.input.mdp.states) <= _MOST_STATES:
            with suppress(NotJudged, Undecided):
                yield mistake(operation, each.case.input, each.received, terms)


def _in_planning(name: str) -> Catalogue:
    if name in _GAINS:
        yield "one state's gain is given for all; return one per state, or declare a narrower domain", _one_states_gain
    if name in _AVERAGE_REWARD and name not in _ACTIONS:
        yield "the sign is reversed", _right_for(factor=-ONE)
        yield "it is twice the answer", _right_for(factor=Fraction(2))
        yield "it is half of the answer", _right_for(factor=ONE / 2)
    if name in _AVERAGE_REWARD or name in _BEST_VALUES:
        yield "it minimises the reward", _right_for(_rewards(lambda r: -r), -ONE if name in _BEST_VALUES else ONE)
        yield "rewards are clipped to [0, 1]", _right_for(_rewards(lambda r: min(max(r, ZERO), ONE)))
        yield "transitions are read as [action][state], not [state][action]", _right_for(_transposed)
    if name in _BEST_VALUES:
        yield "only the first action is used", _keeping(lambda means: [0])
        yield "the last action is left out", _keeping(lambda means: range(len(means) - 1) or [0])
        yield "it follows the best immediate reward", _keeping(lambda means: [means.index(max(means))])
    for written in _DISCOUNTS if name in _AVERAGE_REWARD else ():
        cause, discount = f"a discount of {written} stands in for the long-run average", Fraction(written)
        if name in _GAINS:
            yield cause, partial(_discounted_value, discount, 1 - discount)
            yield f"it is the value at a discount of {written}", partial(_discounted_value, discount, ONE)
        else:  # Many discounts give the same actions.
            yield cause.replace(" of", " such as") if name in _ACTIONS else cause, _restarting(discount)


def _in_divergences(name: str) -> Catalogue:
    if name == "kl":
        yield "the arguments are swapped: this is KL(q, p)", _right_for(lambda k: replace(k, p=k.q, q=k.p))
        yield "the sign is reversed", _right_for(factor=-ONE)
        for k in *range(6, 21), 30, 100, 300:
            yield f"probabilities are clipped or smoothed at 1e-{k}", _right_for(partial(_clipped, Fraction(1, 10**k)))
        yield "probabilities are clipped at the machine epsilon", _right_for(partial(_clipped, Fraction(1, 2**52)))
    if name == "kinf":
        yield "alternatives are confined to the support of p", _right_for(lambda k: _on_support(k, "bias"))
        yield 'it is the Kinf of R + h(Y); declare kinf_kind = "joint"', _declaring(kinf_kind="joint")
        yield 'it is the paper\'s Kinf; declare kinf_kind = "independent"', _declaring(kinf_kind="independent")
        yield "the reward may not change", _right_for(_with_fixed_reward)
    if name == "K_un":
        yield "the factor 2 of F_un is missing", _right_for(factor=ONE / 2)
    if other := {"K_lip": "K_un", "K_unstructured": "K_un", "K_structured": "K_unstructured"}.get(name):
        yield f"this is {other}", _answers(other)
    for radix in 2, 10:
        cause, nats = f"logarithms are to base {radix}, not natural", interval(log(radix))[0]
        if name in ("kl", "kinf"):
            yield cause, _right_for(factor=1 / nats)
        if name in ("K_unstructured", "K_structured"):
            yield cause, _right_for(factor=nats)
        if name == "kl_optimistic_mean":
            yield cause, _right_for(partial(_widened, nats))


def _in_other_solvers(name: str) -> Catalogue:
    if name == "discounted_values":
        yield "the values are scaled by 1 − discount", _scaled_by(lambda model: 1 - model.discount)
        yield "the first reward is discounted too", _scaled_by(lambda model: model.discount)
        for written in "0.9", "0.95", "0.99":
            yield f"the discount is always {written}", _right_for(partial(replace, discount=Fraction(written)))
    if name == "horizon_values":
        yield "it takes one step too many", _right_for(lambda model: replace(model, horizon=model.horizon + 1))
        yield "it takes one step too few", _right_for(lambda model: replace(model, horizon=model.horizon - 1))
        yield "the values are divided by the horizon", _scaled_by(lambda model: ONE / (model.horizon or 1))
    if name in ("optimistic_mean", "optimistic_gain"):
        whole = "the whole radius moves, where an ℓ₁ distance of radius moves only half of it"
        yield whole, _right_for(partial(_widened, Fraction(2)))
        yield "the radius is halved once too often", _right_for(partial(_widened, ONE / 2))
    if name == "optimistic_gain":
        yield "the radius is ignored", _answers("gain")
    if name in ("optimistic_mean", "kl_optimistic_mean"):
        yield "the radius is ignored", _right_for(partial(_widened, ZERO))
        yield "the ball is that of KL", _answers("kl_optimistic_mean")
        yield "the ball is that of ℓ₁", _answers("optimistic_mean")
        yield "p′ is confined to the support of p", _right_for(lambda ball: _on_support(ball, "values"))
        yield "it finds the least mean", _right_for(lambda b: replace(b, values=Vector(-v for v in b.values)), -ONE)


def _in_del(name: str) -> Catalogue:
    if name in ("del_action", "del_run"):
        for variant in "del", "del-un", "del-tight":
            cause = f'these are the actions of {variant}; declare del_variant = "{variant}", in the class if any'
            yield cause, _declaring(del_variant=variant)
    if name == "del_action":
        yield "γ is always 1", _right_for(partial(replace, gamma=ONE))
        yield "ζ_t is 0", _other_step(0, zeta=lambda t: ZERO)
        yield "t does not count the current step", _other_step(-1)


def _right_for(change: Callable[[Any], Any] = lambda subject: subject, factor: Fraction = ONE) -> Mistake:
    """The answer is the right one for a changed input, times a factor."""
    return lambda operation, subject, answer, terms: _fits(operation, change(subject), answer, terms, factor)


def _scaled_by(factor: Callable[[ModelInput], Fraction]) -> Mistake:
    return lambda operation, model, answer, terms: _fits(operation, model, answer, terms, factor(model) or ONE)


def _answers(other: str) -> Mistake:
    return lambda _, subject, answer, terms: _fits(OPERATIONS[other], subject, answer, terms)


def _declaring(**declared: str) -> Mistake:
    def mistake(operation: AnyOperation, subject: object, answer: object, terms: Terms) -> bool:
        return _fits(operation, subject, answer, replace(terms, declared=structs.replace(terms.declared, **declared)))

    return mistake


def _fits(operation: AnyOperation, subject: Any, answer: object, terms: Terms, factor: Fraction = ONE) -> bool:
    if not operation.applies(subject, terms.declared):
        return False
    try:
        operation.judge(subject, _divided(answer, factor), terms)
    except Wrong:
        return False
    return True


def _divided(answer: object, factor: Fraction) -> object:
    if isinstance(answer, list):
        return [_divided(entry, factor) for entry in answer]
    if factor == 1 or (value := read_extended(answer, "")) is INFINITY:
        return answer
    return value / factor


def _rewards(change: Callable[[Fraction], Fraction]) -> Callable[[ModelInput], ModelInput]:
    return lambda model: model.mapped(lambda k: kernel_with_mean(k.p, change(k.r)))


def _keeping(kept: Callable[[Sequence[Fraction]], Sequence[int]]) -> Mistake:
    return _right_for(lambda model: model.keeping([kept(means) for means in model.mdp.mean_rewards]))


def _restarting(discount: Fraction) -> Mistake:
    return _right_for(lambda model: replace(model, mdp=restarting(model.mdp, discount)))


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
    return any(max(max(received) - g, g - min(received)) <= terms.tolerance * max(ONE, abs(g)) for g in gains)


def _transposed(model: ModelInput) -> ModelInput:
    mdp = model.mdp
    if model.is_ragged or mdp.shape[0] != len(mdp.states):
        return model
    return replace(model, mdp=srl.MDP.of(mdp.table(lambda z: kernel_with_mean(mdp[z[::-1]].p, mdp[z].r))))


def _clipped(floor: Fraction, pair: KlInput) -> KlInput:
    p, q = ({y: max(law[y], floor) for y in range(pair.outcomes)} for law in (pair.p, pair.q))
    return replace(pair, p=Distribution.proportional_to(p), q=Distribution.proportional_to(q))


def _on_support(subject: Any, name: str) -> Any:
    """Outcomes that p rules out get the least value, so that no mass moves there."""
    values = getattr(subject, name)
    return replace(subject, **{name: Vector(v if y in subject.p else values.lowest for y, v in enumerate(values))})


def _with_fixed_reward(pair: KinfInput) -> KinfInput:
    """A reward of 1 cannot rise."""
    return replace(pair, mean=ONE, threshold=pair.threshold + 1 - pair.mean)


def _widened(factor: Fraction, subject: Any) -> Any:
    if isinstance(subject, ModelInput):
        return replace(subject, radii=tuple(tuple(factor * radius for radius in row) for row in subject.radii))
    return replace(subject, radius=factor * subject.radius)


def _other_step(delay: int, **changes: Any) -> Mistake:
    def mistake(operation: AnyOperation, history: HistoryInput, answer: Any, terms: Terms) -> bool:
        algorithm = replace(history.algorithm(terms.declared.del_variant), **changes)
        decision = step(algorithm, history.counts, history.state, history.t + delay)
        return conforms(decision, int(answer)) is not False or not paper_decides(decision)

    return mistake
