"""Section 4.1: the steps that the proofs of Theorems 2 and 3 rest on."""

from fractions import Fraction

from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Vector, bernoulli
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE
from structured_rl.spec.divergence import divergence
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfWitness, kinf_below
from structured_rl.spec.policies import bellman, evaluate
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Proved, Sampled
from structured_rl_check.claims.sampling import VACUOUS, Outcome, SampledCase
from structured_rl_check.claims.statements.confusion import ERGODIC
from structured_rl_check.claims.statements.intervals import not_above
from structured_rl_check.generator.random_models import blend

_MODELS = strategies.models((2, 3), 1)


@Sampled(
    "gain-identity",
    "4.1",
    "Proof of Theorem 2",
    "On a recurrent class, a policy's gain is Σ μ(x) [(B^f(x) h)(x) − h(x)], for any h. This gives the key lemma.",
    "any model, f ∈ Π_D, and μ is the stationary distribution of the class",
    twin="The same with the uniform distribution for μ.",
    share=Fraction(1, 2),
)
def gain_identity(case: SampledCase) -> Outcome:
    psi = case.draw(_MODELS, "psi")
    h = case.show("h", _vector(case, len(psi.states)))
    values = evaluate(psi, (0,) * len(psi.states))
    advantages = [row[0] - h[x] for x, row in enumerate(bellman(psi, h))]
    mu = case.draws.choice(values.stationary_distributions)
    gain = values.gain[mu.index(max(mu))]
    return Outcome(
        gain == sum(share * advantage for share, advantage in zip(mu, advantages)),
        nontrivial=max(mu) < 1 and not h.is_constant,
        twin=lambda: gain * len(h) == sum(advantages),
    )


@Sampled(
    "bias-step",
    "4.1",
    "Proofs of Theorems 2 and 3",
    "|(p − p′)·h| ≤ H ‖p − p′‖₁ / 2.",
    "p and p′ are distributions, and H is the span of h",
    twin="The same with H/4.",
    share=Fraction(1, 2),
)
def bias_step(case: SampledCase) -> Outcome:
    states = range(case.draws.integer(2, 4))
    p, other = case.show("p", case.draws.small_row(states)), case.show("p′", case.draws.small_row(states))
    h = case.show("h", _vector(case, len(states)))
    change = abs(p @ h - other @ h)
    bound = (h.highest - h.lowest) * p.l1_distance(other) / 2
    return Outcome(change <= bound, nontrivial=bound > 0, slack=bound - change, twin=lambda: 2 * change <= bound)


@Proved(
    "kinf-duality",
    "4.1",
    "Theorem 2",
    "Any ψ with Q_ψ(z) ≥ u has KL(z) ≥ λu + 2 − ν₁ − ν₂ + Σ q(v) log(ν₁ − λv) + Σ p(y) log(ν₂ − λh*(y)).",
    "φ ≪ ψ, λ ≥ 0, ν₁ ≥ λ, ν₂ ≥ λ max h*, and each logarithm has a positive argument",
    theorems=("kinf_lower_bound",),
    tested="The same for `kinf_below`, which every lower bound on Kinf goes through, with multipliers built from ψ.",
    twin="The same with twice the right side.",
    share=Fraction(1, 2),
)
def kinf_duality(case: SampledCase) -> Outcome:
    phi = case.draw(ERGODIC, "phi")
    z = case.show("z", case.draws.choice(phi.pairs))
    h = lower_bounds.setting(phi).bias
    far = Kernel(case.draws.small_row(phi.states), bernoulli(ONE))
    psi = case.show("psi(z)", blend((ONE, phi[z]), (ONE, far)))
    u, kl = psi.value(h), divergence(phi[z], psi)
    if kl is INFINITY or u <= phi[z].value(h):
        return VACUOUS
    # For a given λ, the best multipliers are ν = 1 + λ · mean under the closest alternative.
    lam = case.show("lambda", (u - phi[z].value(h)) * case.draws.integer(1, 4))
    nu1 = max(lam, 1 + lam * psi.r)
    nu2 = max(lam * h.highest, 1 + lam * (psi.p @ h))
    bound = kinf_below(phi[z], h, u, KinfWitness(psi, lam, nu1, nu2))
    return Outcome(not_above(bound, kl), nontrivial=bound > 0, twin=lambda: not_above(2 * bound, kl))


def _vector(case: SampledCase, size: int) -> Vector:
    return Vector(Fraction(case.draws.integer(0, 6), 2) for _ in range(size))
