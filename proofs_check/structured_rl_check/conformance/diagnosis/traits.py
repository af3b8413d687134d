"""Facts about cases: those that all the failures share, and the branches of Algorithm 1 that a run exercised."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import gcd
from typing import Any

from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.connectivity import is_ergodic
from structured_rl.spec.policies import evaluate
from structured_rl_check.conformance.adapters.contract import Variant
from structured_rl_check.conformance.cases.stored import CLAUSES, NOT_ERGODIC, RUN
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput
from structured_rl_check.conformance.inputs.flat_inputs import BallInput, KinfInput, KlInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations import AnyOperation
from structured_rl_check.conformance.operations.conditioning import Conditioning
from structured_rl_check.conformance.operations.del_steps import BRANCHES, branch_of, restricted_model
from structured_rl_check.conformance.results import Exercised, Judgement, OperationReport

_COINCIDENCE = 0.02
"""A trait is told if failures drawn at random would all have it less often than this."""
_AIMS = {text: f"at the boundary: {name}" for name, text in CLAUSES.items()} | {
    RUN: "steps of real runs",
    NOT_ERGODIC: "φ′ is not ergodic",
}


def shared_traits(
    operation: AnyOperation, failures: Sequence[Judgement], passes: Sequence[Judgement], variant: Variant
) -> list[str]:
    """The rarest first. Each further one must still be telling among the cases that have those before it."""
    if all(each.as_integers for each in failures):
        return ["the rewards are integers, and the same rewards as floats get a right answer"]
    shared = [(text, has) for text, has in _traits(operation, variant) if all(has(f.case.input) for f in failures)]
    alike = {text: {i for i, each in enumerate(passes) if has(each.case.input)} for text, has in shared}
    told, failed, left = [], len(failures), set(range(len(passes)))
    for text in sorted(alike, key=lambda text: len(alike[text])):
        if ((failed + len(left & alike[text])) / (failed + len(left))) ** failed < _COINCIDENCE:
            told.append(f"{text} (all {failed} failures, {len(alike[text])} of {len(passes)} passes)")
            left &= alike[text]
    return told


def exercised(result: OperationReport, variant: Variant) -> list[Exercised]:
    """A branch that no case took is listed too."""

    def labels(judgement: Judgement) -> tuple[str, str]:
        history = judgement.case.input
        assert isinstance(history, HistoryInput)
        return branch_of(history.decision(variant)), _AIMS.get(judgement.case.purpose, "")

    passed = Counter(label for each in result.passed for label in labels(each))
    failed = Counter(label for each in result.failures for label in labels(each))
    shown = [*BRANCHES, *(aim for aim in _AIMS.values() if passed[aim] or failed[aim])]
    return [Exercised(label, passed[label], failed[label]) for label in shown]


def _traits(operation: AnyOperation, variant: Variant) -> Iterator[tuple[str, Callable[[Any], object]]]:
    if operation.subject is ModelInput:
        yield "action sets differ by state", lambda model: model.is_ragged
        yield "the model is not communicating", lambda model: model.domain == "all"
        yield "the model is not ergodic", lambda model: model.domain != "ergodic"
        yield "the optimal chain is periodic", _is_periodic
        yield "the chain mixes slowly", _is_slow
        yield "the optimal chain is periodic or mixes slowly", lambda model: _is_periodic(model) or _is_slow(model)
        yield "optimal actions tie", lambda model: max(map(len, model.solution.optimal_actions)) > 1
        yield "some gap is below 1/100", lambda model: (model.solution.min_gap or ONE) < Fraction(1, 100)
        yield "a reward is negative", lambda model: min(map(min, model.mdp.mean_rewards)) < 0
        yield "there are several states", lambda model: len(model.mdp.states) > 1
        yield "the discount is 0.9 or more", lambda model: model.discount > 0.89
        yield "the horizon is above 1", lambda model: model.horizon > 1
    if operation.subject is KlInput:
        yield "q has an entry below 1e-6", lambda pair: min(pair.q.values()) < Fraction(1, 10**6)
        yield "q rules out an outcome of p", lambda pair: not set(pair.p) <= set(pair.q)
    if operation.subject in (KlInput, KinfInput, BallInput):
        yield "p has a zero", lambda subject: len(subject.p) < subject.size[0]
    if operation.name == "optimistic_mean":
        yield "the worst outcome has less than radius / 2 to give", _drains_the_worst
    if operation.subject is HistoryInput:
        for words in "Monotonize", "Estimate", "Exploit", "Explore with F empty", "Explore by the rates", "Explore":
            yield f"the phase is {words}", partial(_takes_branch, words, variant)
        yield "φ′ has several solutions of g + h = B*h, or none", partial(_takes_branch, BRANCHES[-1], variant)
        yield "φ′ is not ergodic", lambda h: not is_ergodic(restricted_model(h.decision(variant)))
        yield "φ′ is periodic", lambda h: _is_periodic(ModelInput(restricted_model(h.decision(variant))))
        yield "optimal actions tie", lambda h: max(map(len, h.decision(variant).restriction.optimal_actions)) > 1
        yield "a pair is unplayed", lambda h: min(map(min, h.counts.plays)) == 0
        yield "a pair was played at most once", lambda h: min(map(min, h.counts.plays)) <= 1
        yield "γ is not 1", lambda h: h.gamma != 1
        yield "t is below 200", lambda h: h.t < 200
        yield "there are several states", lambda h: len(h.pairs) > 1
    if operation.subject is HistoryInput and variant == "del-lip":
        yield "an exponent α or α′ is not 1", lambda h: (h.lipschitz.alpha, h.lipschitz.alpha_prime) != (1, 1)
        yield "a position has several coordinates", _has_plane


def _takes_branch(words: str, variant: Variant, history: HistoryInput) -> bool:
    return branch_of(history.decision(variant)).startswith(words)


def _is_periodic(model: ModelInput) -> bool:
    """Whether the policy has a recurrent class whose cycles' lengths share a factor."""
    chain = evaluate(model.mdp, model.policy or model.solution.policy).chain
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


def _drains_the_worst(ball: BallInput) -> bool:
    return min(ball.p[y] for y, value in enumerate(ball.values) if value == ball.values.lowest) < ball.radius / 2


def _has_plane(history: Any) -> bool:
    return len(history.lipschitz.states.points[0]) + len(history.lipschitz.actions.points[0]) > 2
