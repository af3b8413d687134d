"""Section 4: the KL divergence, and the change of measure behind Theorem 1.

Sums of logarithms are compared through their coefficients on the primes, so that equality is decided exactly.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from hypothesis import strategies as st
from sympy import factorint

import structured_rl as srl
from structured_rl.exact.enclosures import Real, interval
from structured_rl.exact.functions import log_sum
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO, rational
from structured_rl.spec.divergence import divergence, keeps_support
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Sampled
from structured_rl_check.claims.sampling import Outcome, SampledCase
from structured_rl_check.claims.statements.paths import ShortRun, expected_plays, law, likelihood, short_runs
from structured_rl_check.generator.random_models import between, blend

_Logs: TypeAlias = list[tuple[Fraction, Fraction]]
"""Σ weight · log(value), over (weight, value)."""


@Sampled(
    "divergence",
    "4",
    "Definition of KL",
    "KL(z) is the divergence of the joint law of next state and reward. It is finite iff φ ≪ ψ at z, "
    "and positive unless the kernels are equal.",
    "any two kernels",
    twin="KL_{φ|ψ} = KL_{ψ|φ}.",
)
def joint_divergence(case: SampledCase) -> Outcome:
    kernels = strategies.kernels(case.draw(st.integers(1, 3)))
    phi = case.draw(kernels, "phi(z)")
    share = case.draw(strategies.unit_fractions())
    psi = case.show("psi(z)", blend((share, phi), (1 - share, case.draw(kernels))))
    joint = [(p * q, psi.p[y] * psi.q[v]) for y, p in phi.p.items() for v, q in phi.q.items()]
    kl = divergence(phi, psi)
    if not all(other for _, other in joint):
        return Outcome(kl is INFINITY and not keeps_support(phi, psi), nontrivial=False)
    assert kl is not INFINITY
    own = _kl_terms(phi, psi)
    (low, high), (least, most) = interval(kl), interval(log_sum(own))
    return Outcome(
        _difference([(chance, chance / other) for chance, other in joint], own) == 0
        and max(low, least) <= min(high, most)
        and (kl == 0 if phi == psi else kl > 0),
        nontrivial=phi != psi,
        twin=lambda: keeps_support(psi, phi) and _difference(own, _kl_terms(psi, phi)) == 0,
    )


@Sampled(
    "change-of-measure",
    "4",
    "Proof of Theorem 1",
    "The divergence between the laws of the history under φ and under ψ is Σ E_φ[N_T(z)] KL(z).",
    "φ ≪ ψ, π depends on the history, T ≤ 3",
    twin="The same with the expected counts under ψ.",
)
def change_of_measure(case: SampledCase) -> Outcome:
    phi, psi, run = _two_worlds(case)
    paths = law(phi, run)
    whole = [(chance, chance / likelihood(psi, path)) for path, chance in paths.items()]
    by_pair = _information(phi, psi, expected_plays(paths))
    return Outcome(
        _difference(whole, by_pair) == 0,
        nontrivial=run.horizon > 1 and _difference(by_pair, []) != 0,
        twin=lambda: _difference(whole, _information(phi, psi, expected_plays(law(psi, run)))) == 0,
    )


@Sampled(
    "data-processing",
    "4",
    "Proof of Theorem 1",
    "Σ E_φ[N_T(z)] KL(z) ≥ kl(P_φ(E), P_ψ(E)) for an event E of the history: here, that its likelihood ratio is high.",
    "φ ≪ ψ, π depends on the history, T ≤ 3",
    twin="The sum is at least twice that kl.",
)
def data_processing(case: SampledCase) -> Outcome:
    phi, psi, run = _two_worlds(case)
    paths = law(phi, run)
    ratios = {path: chance / likelihood(psi, path) for path, chance in paths.items()}
    level = case.draw(st.sampled_from([ONE, Fraction(2), Fraction(1, 2), Fraction(3, 2)]), "least ratio in E")
    event = [path for path in paths if ratios[path] >= level]
    p, q = sum((paths[path] for path in event), ZERO), sum((paths[path] / ratios[path] for path in event), ZERO)
    binary = [(mine, mine / other) for mine, other in ((p, q), (1 - p, 1 - q)) if mine]
    available = _information(phi, psi, expected_plays(paths))
    slack = _difference(available, binary)
    return Outcome(slack >= 0, p != q, slack, twin=lambda: _difference(available, 2 * binary) >= 0)


def _two_worlds(case: SampledCase) -> tuple[MDP, MDP, ShortRun]:
    models = strategies.models(case.draw(st.integers(1, 2)), 2)
    phi = case.draw(models, "phi")
    psi = case.show("psi", between(phi, case.draw(models), Fraction(1, 2)))
    return phi, psi, case.draw(short_runs(phi), "run")


def _information(phi: MDP, psi: MDP, plays: dict[Pair, Fraction]) -> _Logs:
    return [(n * weight, value) for z, n in plays.items() for weight, value in _kl_terms(phi[z], psi[z])]


def _kl_terms(phi: Kernel, psi: Kernel) -> _Logs:
    """The specification's KL(z), read off its SymPy expression."""
    terms = srl.divergence_expression(phi, psi).as_coefficients_dict().items()
    return [(rational(weight), rational(logarithm.args[0])) for logarithm, weight in terms if weight]


def _difference(left: _Logs, right: _Logs) -> Real:
    """Exactly 0 when the two are equal, because the logarithms of the primes are independent over the rationals."""
    primes: dict[int, Fraction] = defaultdict(Fraction)
    for weight, value in [*left, *((-weight, value) for weight, value in right)]:
        for part, share in (value.numerator, weight), (value.denominator, -weight):
            for prime, power in _factors(part):
                primes[prime] += share * power
    return log_sum((weight, prime) for prime, weight in primes.items())


@lru_cache(4096)
def _factors(number: int) -> Iterable[tuple[int, int]]:
    return [(int(prime), int(power)) for prime, power in factorint(number).items()]
