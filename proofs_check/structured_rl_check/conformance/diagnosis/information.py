"""Known mistakes in KL, Kinf and the constants K."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

from msgspec import structs

from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.enclosures import interval
from structured_rl.exact.functions import log
from structured_rl.exact.rationals import ONE
from structured_rl_check.conformance.diagnosis.mistakes import Mistake, Trait, answers_instead, right_for, scaled_by
from structured_rl_check.conformance.inputs.flat_inputs import KinfInput, KlInput
from structured_rl_check.conformance.operations import AnyOperation
from structured_rl_check.conformance.operations.judging import Terms


def mistakes(name: str) -> Iterator[tuple[str, Mistake]]:
    if name == "kl":
        yield "the arguments are swapped: this is KL(q, p)", right_for(lambda k: KlInput(k.q, k.p, k.outcomes))
        yield "the sign is reversed", scaled_by(-ONE)
        for k in *range(6, 21), 30, 100, 300:
            yield f"probabilities are clipped or smoothed at 1e-{k}", right_for(partial(_clipped, Fraction(1, 10**k)))
        yield "probabilities are clipped at the machine epsilon", right_for(partial(_clipped, Fraction(1, 2**52)))
    if name == "kinf":
        yield "alternatives are confined to the support of p", right_for(_on_support)
        yield 'it is the other Kinf. IMED-RL\'s, of R + h(Y), is declared by kinf_kind = "joint"', _other_kinf
        yield "the reward may not change", right_for(_with_fixed_reward)
    if name == "K_un":
        yield "the factor 2 of F_un is missing", scaled_by(ONE / 2)
    if name == "K_lip":
        yield "the structure is ignored: this is K_un", answers_instead("K_un")
    if name == "K_unstructured":
        yield "this is K_un, the relaxation by Pinsker's inequality", answers_instead("K_un")
    if name == "K_structured":
        yield "the structure is ignored: this is K_unstructured", answers_instead("K_unstructured")
    for radix in 2, 10:
        cause, nats = f"logarithms are to base {radix}, not natural", interval(log(radix))[0]
        if name in ("kl", "kinf"):
            yield cause, scaled_by(1 / nats)
        if name in ("K_unstructured", "K_structured"):
            yield cause, scaled_by(nats)


def traits(name: str) -> Iterator[tuple[str, Trait]]:
    if name == "kl":
        yield "q is tiny in every failing case: something overflows or is clipped", lambda k: min(k.q.values()) < 2**-20
        yield "p has a zero in every failing case: 0 log 0 is 0", lambda k: len(k.p) < k.outcomes
        yield "q rules out an outcome of p in every failing case: that is ∞", lambda k: not set(k.p) <= set(k.q)
    if name in ("K_unstructured", "K_structured"):
        yield "no failing model is ergodic: see `K_domain`", lambda model: model.domain != "ergodic"


def _clipped(floor: Fraction, pair: KlInput) -> KlInput:
    def clipped(law: Distribution[int]) -> Distribution[int]:
        return Distribution.proportional_to({y: max(law[y], floor) for y in range(pair.outcomes)})

    return KlInput(clipped(pair.p), clipped(pair.q), pair.outcomes)


def _on_support(pair: KinfInput) -> KinfInput:
    return replace(pair, bias=Vector(h if y in pair.p else pair.bias.lowest for y, h in enumerate(pair.bias)))


def _with_fixed_reward(pair: KinfInput) -> KinfInput:
    """A reward of 1 cannot rise."""
    return replace(pair, mean=ONE, threshold=pair.threshold + 1 - pair.mean)


def _other_kinf(operation: AnyOperation, pair: KinfInput, answer: object, terms: Terms) -> bool:
    other = "joint" if terms.declared.kinf_kind == "independent" else "independent"
    return operation.accepts(pair, answer, replace(terms, declared=structs.replace(terms.declared, kinf_kind=other)))
