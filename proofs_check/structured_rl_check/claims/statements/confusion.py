"""Sections 4 and 4.1: which models are confusing, and the steps that the proofs of Theorems 2 and 3 rest on."""

from fractions import Fraction

from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Vector, bernoulli
from structured_rl.exact.functions import round_up
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE
from structured_rl.search.policies import solve
from structured_rl.spec.confusing import Delta_Phi, is_challenging, is_confusing, is_confusing_at
from structured_rl.spec.covering import F_Phi
from structured_rl.spec.decoupling import F_decoupled, Kinf, lemma_1
from structured_rl.spec.divergence import divergence, keeps_support
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfWitness, kinf_below
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Pi_star
from structured_rl.spec.policies import bellman, evaluate
from structured_rl.spec.structure import violation
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Proved, Sampled
from structured_rl_check.claims.sampling import VACUOUS, Outcome, SampledCase
from structured_rl_check.claims.statements.intervals import not_above
from structured_rl_check.generator.random_models import between, blend
from structured_rl_check.strategies.nearby_models import alternative, confusing_model

ERGODIC = strategies.ergodic_models((1, 3), (2, 3), strategies.reward_laws()) | strategies.all_ergodic_models((1, 3), 2)
STRUCTURED = strategies.structured_models()
_SEVERAL_SUBOPTIMAL = strategies.ergodic_models((2, 3), 2) | strategies.ergodic_models((1, 2), 3)
_JUST_ABOVE = 1 + Fraction(1, 10**9)
_MODELS = strategies.models((2, 3), 1)


def share_no_policy(phi: MDP, psi: MDP) -> bool:
    """Π*(φ) ∩ Π*(ψ) = ∅."""
    return Pi_star(phi).isdisjoint(Pi_star(psi))


@Proved(
    "key-lemma",
    "4",
    "Not stated; it underlies Theorems 2 and 3",
    "Π*(φ) ∩ Π*(ψ) = ∅ iff (Bᵃ_ψ h*)(x) > g* + h*(x) at some suboptimal pair.",
    "φ ergodic, ψ = φ on the optimal pairs",
    theorems=("key_lemma",),
    tested="The same, and that both tests of membership in Δ_Φ(φ) agree with its definition.",
    twin="The same with ≥.",
)
def key_lemma(case: SampledCase) -> Outcome:
    phi = case.draw(ERGODIC, "phi")
    setting = lower_bounds.setting(phi)
    psi = case.show("psi", alternative(case.draws, setting))
    disjoint = share_no_policy(phi, psi)
    leads = [psi[z].value(setting.bias) - setting.threshold(z) for z in setting.suboptimal]
    confusing = psi in Delta_Phi(setting, [psi])
    return Outcome(
        disjoint == any(lead > 0 for lead in leads)
        and confusing == bool(is_confusing(setting, psi, None)) == bool(is_challenging(setting, psi, None)),
        nontrivial=phi != psi,
        twin=lambda: disjoint == any(lead >= 0 for lead in leads),
    )


@Sampled(
    "confusing-set",
    "4",
    "Definition of Δ_Φ",
    "Each constructed alternative lies in Φ, has φ ≪ ψ, agrees with φ on the optimal pairs and shares no optimal "
    "policy with it, and the membership test says so.",
    "φ ergodic, in a structure of any kind",
    twin="Halfway back to φ, it is still confusing.",
)
def confusing_set(case: SampledCase) -> Outcome:
    phi, structure = case.draw(STRUCTURED)
    setting = lower_bounds.setting(case.show("phi", phi))
    psi = case.show("psi", confusing_model(case.draws, setting, case.show("structure", structure)))
    if psi is None:
        return VACUOUS
    return Outcome(
        violation(psi, structure) is None
        and psi in Delta_Phi(setting, [psi])
        and bool(is_confusing(setting, psi, structure)),
        twin=lambda: is_confusing(setting, between(phi, psi, Fraction(1, 2)), structure),
    )


@Proved(
    "decoupling",
    "4.1",
    "Lemma 1",
    "If ψ₀ shares no optimal policy with φ, then ψ₁ or ψ₂ shares none. Neither need lie in Φ.",
    "φ ergodic; ψ₁ and ψ₂ change disjoint sets of suboptimal pairs, and ψ₀ changes both",
    theorems=("lemma_1",),
    tested="The same, with each Π* found by listing every policy.",
    twin="Then neither ψ₁ nor ψ₂ shares one.",
)
def decoupling(case: SampledCase) -> Outcome:
    phi = case.draw(_SEVERAL_SUBOPTIMAL, "phi")
    both = case.show("psi0", alternative(case.draws, lower_bounds.setting(phi), least=2))
    changed = [z for z in phi.pairs if phi[z] != both[z]]
    if len(changed) < 2 or not share_no_policy(phi, both):
        return VACUOUS
    U1 = {z: both[z] for z in case.draws.sample(changed, case.draws.integer(1, len(changed) - 1))}
    U2 = {z: both[z] for z in changed if z not in U1}
    halves = case.show("psi1", phi.changed(U1)), case.show("psi2", phi.changed(U2))
    return Outcome(lemma_1(phi, U1, U2), twin=lambda: all(share_no_policy(phi, half) for half in halves))


@Proved(
    "single-pair",
    "4.1",
    "Theorem 2",
    "F_Φ(φ) is the set of η with η(z) KL(z) ≥ 1 for each suboptimal z and each ψ ∈ Δ_Φ(z; φ) with φ ≪ ψ.",
    "φ ergodic, no structure",
    theorems=("theorem_2",),
    tested="When Φ holds a confusing model and each of its single-pair changes, the two sets have the same least "
    "element, η(z) = 1 / Kinf(z).",
    twin="Each of those single-pair changes is confusing.",
)
def single_pair(case: SampledCase) -> Outcome:
    phi = case.draw(ERGODIC, "phi")
    setting = lower_bounds.setting(phi)
    psi = case.show("psi", confusing_model(case.draws, setting, None))
    if psi is None:
        return VACUOUS
    singles = {z: phi.changed({z: psi[z]}) for z in phi.pairs if phi[z] != psi[z]}
    Phi = {psi, *singles.values()}
    eta = {z: round_up(1 / kinf * _JUST_ABOVE, 40) for z in singles if (kinf := Kinf(setting, z, Phi)) is not INFINITY}
    both_sets = F_Phi(setting, Phi), F_decoupled(setting, Phi)
    lowered = [eta | {z: rate / _JUST_ABOVE**2} for z, rate in eta.items()]
    return Outcome(
        all(eta in F and not any(less in F for less in lowered) for F in both_sets)
        and set(eta) == {z for z, single in singles.items() if is_confusing_at(setting, z, single, None)},
        twin=lambda: len(eta) == len(singles),
    )


@Sampled(
    "becomes-optimal",
    "4.1",
    "After Theorem 2",
    "(Bᵃ_ψ h*)(x) > g* + h*(x) iff a is the only optimal action of x under ψ.",
    "φ ergodic, φ ≪ ψ, and they differ only at the suboptimal pair (x, a)",
    twin="The same with “an optimal action”.",
)
def becomes_optimal(case: SampledCase) -> Outcome:
    phi = case.draw(ERGODIC, "phi")
    setting = lower_bounds.setting(phi)
    other = alternative(case.draws, setting)
    z = next((z for z in phi.pairs if phi[z] != other[z] and keeps_support(phi[z], other[z])), None)
    if z is None:
        return VACUOUS
    psi = case.show("psi", phi.changed({z: other[z]}))
    x, a = z
    exceeds = setting.challenges(z, psi[z])
    optimal = solve(psi).optimal_actions[x]
    return Outcome(exceeds == (optimal == (a,)), twin=lambda: exceeds == (a in optimal))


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
