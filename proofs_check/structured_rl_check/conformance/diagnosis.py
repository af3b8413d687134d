"""The likely cause of a failure: a known mistake that gives these very answers, or a trait of every failing input."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import gcd
from typing import Any, TypeAlias

from msgspec import structs

from structured_rl.exact.distributions import Distribution, Vector, mixture
from structured_rl.exact.enclosures import interval
from structured_rl.exact.functions import log
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.model import MDP
from structured_rl.spec.policies import evaluate
from structured_rl_check.conformance.inputs.base import Input
from structured_rl_check.conformance.inputs.information import KinfInput, KlInput
from structured_rl_check.conformance.inputs.models import ModelInput, kernel
from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation
from structured_rl_check.conformance.operations.base import Terms, read_extended, read_number
from structured_rl_check.conformance.operations.conditioning import Conditioning
from structured_rl_check.conformance.results import Outcome

Mistake: TypeAlias = Callable[[AnyOperation, Any, object, Terms], bool]
"""Whether making it would give this answer to this input."""

_DISCOUNTS = "0.9", "0.95", "0.99", "0.995", "0.999", "0.9999", "0.99999", "0.999999"
_SAMPLE = 12
_LARGEST = 30
"""Each mistake costs an exact solution, which past this many states is no longer instant."""


def likely_cause(
    operation: AnyOperation, failures: Sequence[Outcome], passes: Sequence[Outcome], terms: Terms
) -> str | None:
    """The first failure is the shrunk one. It matches many mistakes by chance, so others must match too."""
    rough = replace(terms, declared=structs.replace(terms.declared, arithmetic="float"))
    if failures[0].kind == "wrong" and failures[0].case.input.size[0] <= _LARGEST:
        sample = [outcome for group in (failures, passes) for outcome in group[:: 1 + len(group) // _SAMPLE]]
        sample = [outcome for outcome in sample if outcome.case.input.size[0] <= _LARGEST]
        inexact = "the answers are only nearly right: there is a float or a rounding inside", _scaled_by(ONE)
        for cause, mistake in (*[inexact] * terms.exact, *_mistakes(operation.name)):
            if all(mistake(operation, outcome.case.input, outcome.received, rough) for outcome in sample):
                return cause
    if passes and len(failures) > 2 and (operation.name == "kl" or _is_planning(operation.name)):
        inputs = [failure.case.input for failure in failures[1:]]
        return next((cause for cause, trait in _TRAITS[operation.subject] if all(map(trait, inputs))), None)
    return None


def _is_planning(name: str) -> bool:
    return "gain" in name or "bias" in name or name in ("gaps", "optimal_actions")


def _right_for(change: Callable[[Any], Input], factor: Fraction = ONE) -> Mistake:
    """The answer, times a factor, is right for a changed input."""

    def mistake(operation: AnyOperation, subject: Input, answer: object, terms: Terms) -> bool:
        changed = change(subject)
        return operation.applies(changed, terms.declared) and operation.accepts(changed, _times(answer, factor), terms)

    return mistake


def _scaled_by(factor: Fraction) -> Mistake:
    return _right_for(lambda subject: subject, 1 / factor)


def _times(answer: object, factor: Fraction) -> object:
    if isinstance(answer, list):
        return [_times(entry, factor) for entry in answer]
    return answer if factor == 1 or (value := read_extended(answer, "")) is INFINITY else value * factor


def _answers_instead(other: str) -> Mistake:
    return lambda _, subject, answer, terms: OPERATIONS[other].accepts(subject, answer, terms)


def _restarting(discount: Fraction, model: ModelInput) -> ModelInput:
    """Restarting in state 0 with probability 1 − γ gives the gain (1 − γ) V(0), and the bias V up to a constant."""
    return model.mapped(lambda k: kernel(mixture([(discount, k.p), (1 - discount, Distribution({0: 1}))]), k.r))


def _discounted_value(
    discount: Fraction, factor: Fraction, operation: AnyOperation, model: ModelInput, answer: object, terms: Terms
) -> bool:
    """The answer is factor · V: by state, or of one state, or on average."""
    chosen = model.keeping([[a] for a in model.policy]) if model.policy else model
    solution = _restarting(discount, chosen).solution
    values = [factor * (solution.gain[0] / (1 - discount) + h - solution.bias[0]) for h in solution.bias]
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
    square = not model.is_ragged and model.mdp.shape[0] == len(model.mdp.states)
    return (
        replace(model, mdp=MDP.of(model.mdp.table(lambda z: kernel(model.mdp[z[::-1]].p, model.mdp[z].r))))
        if square
        else model
    )


def _planning_mistakes(name: str) -> Iterator[tuple[str, Mistake]]:
    def rewards(change: Callable[[Fraction], Fraction]) -> Callable[[ModelInput], ModelInput]:
        return lambda model: model.mapped(lambda k: kernel(k.p, change(k.r)))

    def actions(kept: Callable[[ModelInput, int], Sequence[int]]) -> Mistake:
        return _right_for(lambda model: model.keeping([kept(model, x) for x in model.mdp.states]))

    numeric = name not in ("optimal_actions", "gain_optimal_policy")
    if name in ("gain", "gain_of_policy"):
        yield "one gain is given for all states; return one per state, or declare a narrower domain", _one_states_gain
    if name == "optimal_actions":
        yield "tied actions are dropped: it takes one argmax, or compares floats with ==", _drops_ties
    if numeric:
        yield "the sign is reversed", _scaled_by(-ONE)
        yield "it is twice too large, as after an aperiodicity transform that is not undone", _scaled_by(Fraction(2))
        yield "it is half of the answer, as after an aperiodicity transform that is not undone", _scaled_by(ONE / 2)
    yield "it minimises the reward", _right_for(rewards(lambda r: -r), -ONE if name in ("gain", "bias") else ONE)
    yield "rewards are clipped to [0, 1]", _right_for(rewards(lambda r: min(max(r, ZERO), ONE)))
    yield "transitions are read as [action][state], not [state][action]", _right_for(_transposed)
    if name in ("gain", "bias"):
        yield "only the first action is used", actions(lambda model, x: [0])
        yield "the last action is left out", actions(lambda model, x: model.mdp.actions(x)[:-1] or [0])
        yield "it follows the best immediate reward", actions(lambda model, x: [_greedy(model.mdp, x)])
    for written in _DISCOUNTS:
        cause, discount = f"a discount of {written} stands in for the long-run average", Fraction(written)
        if name in ("gain", "gain_of_policy"):
            yield cause, partial(_discounted_value, discount, 1 - discount)
            yield f"it is the value at a discount of {written}", partial(_discounted_value, discount, ONE)
        elif numeric:
            yield cause, _right_for(partial(_restarting, discount))
        else:
            yield "a discount stands in for the long-run average", _right_for(partial(_restarting, discount))


def _greedy(mdp: MDP, x: int) -> int:
    return max(mdp.actions(x), key=lambda a: mdp[x, a].r)


def _clipped(floor: Fraction, pair: KlInput) -> KlInput:
    p, q = (
        Distribution.proportional_to({y: max(law[y], floor) for y in range(pair.outcomes)}) for law in (pair.p, pair.q)
    )
    return KlInput(p, q, pair.outcomes)


def _on_support(pair: KinfInput) -> KinfInput:
    return replace(pair, bias=Vector(h if y in pair.p else pair.bias.lowest for y, h in enumerate(pair.bias)))


def _other_kinf(operation: AnyOperation, pair: KinfInput, answer: object, terms: Terms) -> bool:
    other = "joint" if terms.declared.kinf_kind == "independent" else "independent"
    return operation.accepts(pair, answer, replace(terms, declared=structs.replace(terms.declared, kinf_kind=other)))


_CHANGED_QUESTIONS: Mapping[str, Sequence[tuple[str, Mistake]]] = {
    "kl": [
        (
            "the arguments are swapped: this is KL(q, p)",
            _right_for(lambda pair: KlInput(pair.q, pair.p, pair.outcomes)),
        ),
        ("the sign is reversed", _scaled_by(-ONE)),
        *(
            (f"probabilities are clipped or smoothed at 1e-{k}", _right_for(partial(_clipped, Fraction(1, 10**k))))
            for k in (*range(6, 21), 30, 100, 300)
        ),
        ("probabilities are clipped at the machine epsilon", _right_for(partial(_clipped, Fraction(1, 2**52)))),
    ],
    "kinf": [
        ("alternatives are confined to the support of p", _right_for(_on_support)),
        ('it is the other Kinf. IMED-RL\'s, of R + h(Y), is declared by kinf_kind = "joint"', _other_kinf),
        ("the reward may not change", _right_for(lambda k: replace(k, mean=ONE, threshold=k.threshold + 1 - k.mean))),
    ],
    "K_un": [("the factor 2 of F_un is missing", _scaled_by(ONE / 2))],
    "K_lip": [("the structure is ignored: this is K_un", _answers_instead("K_un"))],
    "K_unstructured": [("this is K_un, the relaxation by Pinsker's inequality", _answers_instead("K_un"))],
    "K_structured": [("the structure is ignored: this is K_unstructured", _answers_instead("K_unstructured"))],
}


def _mistakes(name: str) -> Iterator[tuple[str, Mistake]]:
    if _is_planning(name):
        yield from _planning_mistakes(name)
    yield from _CHANGED_QUESTIONS.get(name, ())
    if name in ("kl", "kinf", "K_unstructured", "K_structured"):
        for radix in 2, 10:
            nats = interval(log(radix))[0]
            yield f"logarithms are to base {radix}, not natural", _scaled_by(nats if name[0] == "K" else 1 / nats)


def _is_periodic(model: ModelInput) -> bool:
    """Whether the optimal policy has a recurrent class whose cycles' lengths share a factor."""
    chain = evaluate(model.mdp, model.solution.policy).chain
    for states in chain.recurrent_classes:
        depth, order = {min(states): 0}, [min(states)]
        for x in order:
            order += (new := [y for y in chain.rows[x] if y not in depth])
            depth |= dict.fromkeys(new, depth[x] + 1)
        if gcd(*(depth[x] + 1 - depth[y] for x in states for y in chain.rows[x])) > 1:
            return True
    return False


def _is_slow(model: ModelInput) -> bool:
    return Conditioning(model, ZERO).kappa > 15


def _has_near_tie(model: ModelInput) -> bool:
    return (model.solution.min_gap or ONE) < Fraction(1, 100)


_TRAITS: Mapping[type, Sequence[tuple[str, Callable[[Any], bool]]]] = {
    ModelInput: [
        ("every failing model has action sets that differ by state; see `ragged`", lambda model: model.is_ragged),
        ("every failing model is periodic, where plain value iteration never settles", _is_periodic),
        ("every failing model has a near tie: a tolerance is too loose", _has_near_tie),
        ("every failing model mixes slowly: an iteration stops too early", _is_slow),
        ("every failing model is periodic or slow: an iteration stops early", lambda m: _is_periodic(m) or _is_slow(m)),
        ("every failing model has a negative reward", lambda model: min(map(min, model.mdp.mean_rewards)) < 0),
        ('no failing model is communicating; domain = "communicating" leaves them out', lambda m: m.domain == "all"),
        ('no failing model is ergodic; domain = "ergodic" leaves them out', lambda model: model.domain != "ergodic"),
    ],
    KlInput: [
        ("q is tiny in every failing case: something overflows or is clipped", lambda k: min(k.q.values()) < 2**-20),
        ("p has a zero in every failing case: 0 log 0 is 0", lambda pair: len(pair.p) < pair.outcomes),
        ("q rules out an outcome of p in every failing case: that is ∞", lambda pair: not set(pair.p) <= set(pair.q)),
    ],
}
