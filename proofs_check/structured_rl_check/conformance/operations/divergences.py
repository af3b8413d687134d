"""KL, Kinf and the covering program, each on inputs of ours, so that no solver's bug reaches them."""

from collections.abc import Iterable
from fractions import Fraction

from structured_rl.exact.distributions import Distribution, Vector, bernoulli, mixture
from structured_rl.exact.enclosures import Extended, interval
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.linear_programs import LinearProgram, Optimum, minimise
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.divergence import kl
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import kinf
from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.inputs.flat_inputs import CoveringInput, KinfInput, KlInput
from structured_rl_check.conformance.operations.judging import (
    Terms,
    Wrong,
    operation,
    read_extended,
    read_vector,
    too_far,
)


def require_between(
    answer: object, low: Extended, high: Extended, tolerance: Fraction, what: str, scale: Fraction = ONE
) -> None:
    """The tolerance is relative to the answer, or to `scale` if that is larger. ∞ is matched only by ∞."""
    received = read_extended(answer, what)
    least, most = _end(low, 0), _end(high, 1)
    if least <= received <= most:
        return
    nearest = least if received < least else most
    if nearest is INFINITY or received is INFINITY:
        raise Wrong(f"{what} is {'infinite' if nearest is INFINITY else 'finite'}")
    if (error := abs(received - nearest)) > (allowed := tolerance * max(scale, nearest)):
        raise too_far(f"{what} is off", error, allowed)


def _end(value: Extended, side: int) -> Fraction | Infinity:
    return value if value is INFINITY else interval(value)[side]


@operation(KlInput, ("p", "q"), lambda pair, _: kl(pair.p, pair.q))
def judge_kl(pair: KlInput, answer: object, terms: Terms) -> None:
    """Σ p log(p / q) in nats, with 0 log 0 = 0; it is ∞ if q rules out an outcome of p."""
    value = kl(pair.p, pair.q)
    require_between(answer, value, value, terms.tolerance, "the divergence")


def index(pair: KinfInput, declared: Declaration, shift: Fraction = ZERO) -> Extended:
    """Kinf at the threshold plus `shift`. The joint one is that of an arm which pays R + h(Y), scaled to [0, 1]."""
    lowest, q = pair.bias.lowest, bernoulli(pair.mean)
    h, u = Vector(value - lowest for value in pair.bias), pair.threshold + shift - lowest
    if declared.kinf_kind == "independent":
        return kinf(Kernel(pair.p, q), h, u, propose_kinf)
    width = 1 + h.highest
    arm = mixture(
        (chance, Distribution({(value + h[y]) / width: weight for value, weight in q.weights.items()}))
        for y, chance in pair.p.items()
    )
    return kinf(Kernel(Distribution({0: 1}), arm), Vector([ZERO]), u / width, propose_kinf)


@operation(KinfInput, ("p", "mean", "bias", "threshold"), index)
def judge_kinf(pair: KinfInput, answer: object, terms: Terms) -> None:
    """The least KL(p, p′) + kl(mean, mean′) over all p′ and Bernoulli means with mean′ + p′·bias ≥ threshold."""
    # Kinf is steep near 1 + max h, so it may be that of a threshold within a hundredth of the tolerance.
    shift = terms.tolerance / 100 * (1 + max(map(abs, pair.bias)))
    low, high = (index(pair, terms.declared, sign * shift) for sign in (-1, 1))
    require_between(answer, low, high, terms.tolerance, "Kinf")


def _optimum(program: CoveringInput) -> Optimum:
    rows = [dict(enumerate(row)) for row in program.weights]
    return minimise(LinearProgram(program.costs, rows, [ONE] * len(rows)), lexicographic=True)


def _dot(left: Iterable[Fraction], right: Iterable[Fraction]) -> Fraction:
    return sum((a * b for a, b in zip(left, right)), ZERO)


@operation(CoveringInput, ("costs", "weights"), lambda program, _: _optimum(program).primal)
def judge_covering_rates(program: CoveringInput, answer: object, terms: Terms) -> None:
    """Any η ≥ 0 that minimises costs·η subject to row·η ≥ 1 for each row of weights."""
    eta = read_vector(answer, len(program.costs), "η")
    if eta.lowest < -terms.rounding * max(ONE, eta.highest):
        raise Wrong(f"η[{eta.index(eta.lowest)}] is negative")
    for i, row in enumerate(program.weights):
        if (covered := _dot(row, eta)) < 1 - terms.rounding:
            raise too_far(f"η is not feasible: row {i} falls short of 1", 1 - covered, terms.rounding)
    least = _optimum(program).value
    require_between(_dot(program.costs, eta), ZERO, least, terms.rounding, "η is feasible, but its cost")


OPERATIONS = (judge_kl, judge_kinf, judge_covering_rates)
