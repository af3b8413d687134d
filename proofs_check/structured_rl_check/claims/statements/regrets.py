"""Section 3: how gains, biases and gaps account for the reward of T steps."""

from fractions import Fraction

from hypothesis import strategies as st

from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Vector
from structured_rl.exact.rationals import ZERO
from structured_rl.search.policies import solve
from structured_rl.spec.policies import evaluate
from structured_rl.spec.regret import optimal_value, policy_value, regret
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Proved, Sampled
from structured_rl_check.claims.sampling import Outcome, SampledCase
from structured_rl_check.claims.statements.gains import ANY_MODEL
from structured_rl_check.claims.statements.paths import expected_plays, law, short_runs

_COMMUNICATING = strategies.communicating_models((2, 4))
_ERGODIC = strategies.all_ergodic_models(actions=(2, 3))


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
