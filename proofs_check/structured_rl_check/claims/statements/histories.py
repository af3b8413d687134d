"""Sections 3 and 4: the regret and the change of measure, summed exactly over every history of a short horizon.

Sums of logarithms are compared through their coefficients on the primes, so that equality is decided exactly.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import TypeAlias

from hypothesis import strategies as st
from sympy import factorint

import structured_rl as srl
from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import Real, interval
from structured_rl.exact.functions import log_sum
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO, rational
from structured_rl.search.policies import solve
from structured_rl.spec.divergence import divergence, keeps_support
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.policies import evaluate
from structured_rl.spec.regret import optimal_value, policy_value, regret
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Proved, Sampled
from structured_rl_check.claims.sampling import Outcome, SampledCase
from structured_rl_check.claims.statements.gains import ANY_MODEL
from structured_rl_check.generator.random_models import between, blend
from structured_rl_check.strategies.histories import Transition

Trajectory: TypeAlias = tuple[Transition, ...]
_COMMUNICATING = strategies.communicating_models((2, 4))
_ERGODIC = strategies.all_ergodic_models(actions=(2, 3))
_Logs: TypeAlias = list[tuple[Fraction, Fraction]]
"""Σ weight · log(value), over (weight, value)."""


@dataclass(frozen=True)
class ShortRun:
    """A start, a horizon T, and a policy π ∈ Π that looks up a digest of the whole history in a table."""

    start: int
    horizon: int
    table: Sequence[int]

    def action(self, mdp: MDP, past: Trajectory, x: int) -> int:
        digest = x + sum(t * (1 + step.state + 2 * (step.reward > 0)) for t, step in enumerate(past, 1))
        return self.table[digest % len(self.table)] % len(mdp.actions(x))


def short_runs(mdp: MDP) -> st.SearchStrategy[ShortRun]:
    tables = st.lists(st.integers(0, max(mdp.shape) - 1), min_size=1, max_size=7)
    return st.builds(ShortRun, st.sampled_from(mdp.states), st.integers(1, 3), tables)


def law(mdp: MDP, run: ShortRun) -> dict[Trajectory, Fraction]:
    """The histories of T steps that can occur, with their probabilities."""

    def extend(past: Trajectory, x: int, chance: Fraction) -> Iterator[tuple[Trajectory, Fraction]]:
        if len(past) == run.horizon:
            yield past, chance
            return
        a = run.action(mdp, past, x)
        for reward, q in mdp[x, a].q.items():
            for y, p in mdp[x, a].p.items():
                yield from extend((*past, Transition(x, a, reward, y)), y, chance * q * p)

    return dict(extend((), run.start, ONE))


def likelihood(mdp: MDP, path: Trajectory) -> Fraction:
    return prod((mdp[x, a].q[reward] * mdp[x, a].p[y] for x, a, reward, y in path), start=ONE)


def expected_plays(paths: Mapping[Trajectory, Fraction]) -> dict[Pair, Fraction]:
    """E[N_T(x, a)]."""
    plays: dict[Pair, Fraction] = defaultdict(Fraction)
    for path, chance in paths.items():
        for x, a, _, _ in path:
            plays[x, a] += chance
    return plays


@Sampled(
    "gain-and-bias",
    "3",
    "Preliminaries",
    "V^f_T = T g^f + h^f − P^T h^f. So V^f_T / T tends to g^f, and the Cesàro limit of V^f_T − T g^f is h^f. "
    "The regret is what V^f_T lacks of V*_T.",
    "any model, f ∈ Π_D, T ≤ 12",
    twin="V^f_T = T g^f + h^f.",
)
def gain_and_bias(case: SampledCase) -> Outcome:
    phi = case.draw(ANY_MODEL, "phi")
    f, horizon = case.draw(strategies.policies(phi), "f"), case.draw(st.integers(1, 12), "T")
    values = evaluate(phi, f)
    ahead = values.bias
    for _ in range(horizon):
        ahead = Vector(p @ ahead for p in values.chain.rows)
    excess = [horizon * g + h - v for g, h, v in zip(values.gain, values.bias, policy_value(phi, f, horizon))]
    best = [own + lost for own, lost in zip(policy_value(phi, f, horizon), regret(phi, f, horizon))]
    return Outcome(
        excess == list(ahead) and best == list(optimal_value(phi, horizon)),
        nontrivial=any(values.bias),
        twin=lambda: not any(excess),
    )


@Sampled(
    "optimal-value",
    "3",
    "The learning problem",
    "T g* + h*(x) − H ≤ V*_T(x) ≤ T g* + h*(x). So no policy, stationary or not, has a gain above g*.",
    "φ communicating, T ≤ 12",
    twin="The same with H/2.",
)
def finite_horizon_value(case: SampledCase) -> Outcome:
    phi, horizon = case.draw(_COMMUNICATING, "phi"), case.draw(st.integers(1, 12), "T")
    solution = solve(phi)
    short = [horizon * g + h - v for g, h, v in zip(solution.gain, solution.bias, optimal_value(phi, horizon))]
    slack = min(min(short), solution.span - max(short))
    return Outcome(slack >= 0, solution.span > 0, slack, twin=lambda: 2 * max(short) <= solution.span)


@Sampled(
    "gain-gap",
    "3",
    "Definition of δ*",
    "g* − g^f = Σ μ_f(x) δ*(x, f(x)), where μ_f is the stationary distribution of f.",
    "φ ergodic, f ∈ Π_D",
    twin="The same with the uniform distribution for μ_f.",
)
def gain_gap(case: SampledCase) -> Outcome:
    phi = case.draw(_ERGODIC, "phi")
    f = case.draw(strategies.policies(phi), "f")
    setting, values = lower_bounds.setting(phi), evaluate(phi, f)
    (mu,) = values.stationary_distributions
    loss, gaps = setting.gain - values.gain[0], [setting.gap(z) for z in enumerate(f)]
    return Outcome(
        loss == sum(m * gap for m, gap in zip(mu, gaps)),
        nontrivial=len(f) > 1 and loss > 0,
        twin=lambda: loss * len(f) == sum(gaps),
    )


@Proved(
    "regret-decomposition",
    "4",
    "Proof of Theorem 1",
    "R^π_T(x) is within H of Σ E[N_T(z)] δ*(z).",
    "φ ergodic, π depends on the history",
    theorems=("regret_decomposition",),
    tested="The same for T ≤ 3, and V^π_T(x) = T g* + h*(x) − E h*(X_{T+1}) − Σ E[N_T(z)] δ*(z).",
    twin="R^π_T is within H/2 of the sum.",
)
def regret_decomposition(case: SampledCase) -> Outcome:
    phi = case.draw(strategies.ergodic_models(states=(2, 3), actions=2), "phi")
    run = case.draw(short_runs(phi), "run")
    setting, paths = lower_bounds.setting(phi), law(phi, run)
    x, horizon, h = run.start, run.horizon, setting.bias
    value = sum((chance * sum(step.reward for step in path) for path, chance in paths.items()), ZERO)
    final = sum(chance * h[path[-1].next_state] for path, chance in paths.items())
    paid = sum((plays * setting.gap(z) for z, plays in expected_plays(paths).items()), ZERO)
    error: Fraction = abs(optimal_value(phi, horizon)[x] - value - paid)
    return Outcome(
        value == horizon * setting.gain + h[x] - final - paid and error <= setting.span,
        nontrivial=paid > 0 and setting.span > 0,
        slack=1 - error / setting.span if setting.span else None,
        twin=lambda: 2 * error <= setting.span,
    )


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
