"""Communicating models, which Section 6 of the paper leaves open. The derivation is ours."""

from collections.abc import Sequence
from fractions import Fraction

from structured_rl.api import lower_bounds
from structured_rl.exact.distributions import Vector, bernoulli
from structured_rl.exact.functions import round_down
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.linear_programs import LinearProgram, minimise
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.policies import solve
from structured_rl.spec.beyond.communicating import CommunicatingClass
from structured_rl.spec.confusing import Delta_Phi
from structured_rl.spec.connectivity import is_ergodic
from structured_rl.spec.covering import WEIGHT_BITS, cost, divergences, information
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.optimality import Pi_star, g_star
from structured_rl.spec.policies import evaluate
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Sampled
from structured_rl_check.claims.sampling import VACUOUS, Outcome, SampledCase
from structured_rl_check.claims.statements.intervals import WIDTH
from structured_rl_check.generator.random_models import between, made_communicating

_PLACE = "Beyond the paper; our derivation"
_MODELS = strategies.communicating_models((2, 3), 2) | strategies.multichain_models((2, 3), 2).map(made_communicating)
_SHARES = [Fraction(1, 8), Fraction(1, 4), Fraction(1, 2), Fraction(3, 4), Fraction(15, 16)]


@Sampled(
    "recurrent-pairs",
    "6",
    _PLACE,
    "Z*, the pairs that are recurrent under some optimal policy, are the end components of the pairs with δ* = 0.",
    "φ communicating",
    twin="Z* holds every pair with δ* = 0.",
    share=Fraction(1, 3),
)
def recurrent_pairs(case: SampledCase) -> Outcome:
    phi = case.draw(_MODELS, "phi")
    recurrent = {(x, f[x]) for f in Pi_star(phi) for part in evaluate(phi, f).chain.recurrent_classes for x in part}
    whole = _class_of(phi)
    setting = whole.setting(whole.bias)
    return Outcome(
        recurrent == set(filter(setting.is_optimal, phi.pairs)),
        nontrivial=not is_ergodic(phi),
        twin=lambda: recurrent == {z for z in phi.pairs if setting.gap(z) == 0},
    )


@Sampled(
    "flow-cost",
    "6",
    _PLACE,
    "A flow η has the same cost Σ η δ_v for every potential v, and it balances at each place.",
    "φ communicating; Σ_a η(y, a) = Σ_z η(z) p(y|z) at each state y",
    twin="The cost is the same for any rates.",
    share=Fraction(1, 3),
)
def flow_cost(case: SampledCase) -> Outcome:
    phi = case.draw(_MODELS, "phi")
    eta = dict.fromkeys(phi.pairs, ZERO)
    for _ in range(2):  # The stationary laws of policies are flows, and so are their sums.
        f = [case.draws.choice(phi.actions(x)) for x in phi.states]
        for x, share in enumerate(case.draws.choice(evaluate(phi, f).stationary_distributions)):
            eta[x, f[x]] += share
    whole = _class_of(phi)
    v = case.show("v", Vector(Fraction(case.draws.integer(0, 4)) for _ in phi.states))
    with_bias, with_v = whole.setting(whole.bias), whole.setting(v)
    balanced = all(information(eta, balance) == 0 for balance in whole.balances(with_bias.suboptimal))
    uniform = dict.fromkeys(phi.pairs, ONE)
    return Outcome(
        cost(with_v, case.show("eta", eta)) == cost(with_bias, eta) and balanced,
        nontrivial=with_v.gaps != with_bias.gaps,
        twin=lambda: cost(with_v, uniform) == cost(with_bias, uniform),
    )


@Sampled(
    "communicating-confusing",
    "6",
    _PLACE,
    "Call ψ confusing when g*(ψ) > g*(φ). Then (Bᵃ_ψ u)(x) > g* + u(x) at some pair outside Z*, for each u with "
    "δ_u = 0 on Z*. For ergodic φ these models are the paper's Δ_Φ(φ).",
    "φ communicating, φ ≪ ψ, ψ = φ on Z*",
    twin="Conversely, such a pair makes ψ confusing, as in the key lemma.",
    share=Fraction(1, 3),
)
def communicating_confusing(case: SampledCase) -> Outcome:
    phi = case.draw(_MODELS, "phi")
    whole = _class_of(phi)
    shifts: dict[int, Fraction] = {}
    for place in whole.places:
        shifts |= dict.fromkeys(place, Fraction(case.draws.integer(0, 2), 2))
    setting = whole.setting(case.show("u", Vector(h + shifts[x] for x, h in enumerate(whole.bias))))
    far = _better_model(case, phi, setting.suboptimal)
    psi = case.show("psi", between(phi, far, case.draws.choice(_SHARES)))
    confusing = g_star(psi)[0] > whole.gain
    exceeds = any(setting.challenges(z, psi[z]) for z in setting.suboptimal)
    as_in_paper = not is_ergodic(phi) or confusing == bool(Delta_Phi(lower_bounds.setting(phi), [psi]))
    return Outcome(
        (exceeds or not confusing) and as_in_paper and confusing == bool(lower_bounds.is_confusing(phi, psi)),
        nontrivial=confusing,
        twin=lambda: confusing or not exceeds,
    )


@Sampled(
    "communicating-constant",
    "6",
    _PLACE,
    "The interval that we report holds the least cost of a flow with Σ η KL ≥ 1 against the confusing models of its "
    "proof and a constructed one. Its rates meet that constraint for the constructed model.",
    "φ communicating, no structure",
    twin="Rates that need not be a flow cost as much.",
    share=Fraction(1, 10),
)
def communicating_constant(case: SampledCase) -> Outcome:
    phi = case.draw(_MODELS, "phi")
    whole, bound = _class_of(phi), lower_bounds.bounds(phi, width=WIDTH).K_unstructured
    assert bound is not None
    far = _better_model(case, phi, whole.setting(whole.bias).suboptimal)
    on_the_way = (between(phi, far, share) for share in _SHARES)
    psi = case.show("psi", next((model for model in on_the_way if g_star(model)[0] > whole.gain), None))
    if psi is None:
        return VACUOUS
    models = [psi, *(model for _, model in bound.confusing_models())]
    least = _least_cost(whole, models, as_a_flow=True)
    eta = {z: bound.rate(z) for z in phi.pairs}
    return Outcome(
        bound.lower <= least <= bound.upper * (1 + WIDTH) and information(eta, divergences(phi, psi)) >= 1,
        nontrivial=least > 0,
        twin=lambda: _least_cost(whole, models, as_a_flow=False) >= bound.lower,
    )


def _class_of(phi: MDP) -> CommunicatingClass:
    return CommunicatingClass(phi, frozenset(phi.states), solve(phi))


def _better_model(case: SampledCase, phi: MDP, pairs: Sequence[Pair]) -> MDP:
    """Some of these pairs pay 1 for certain, and some of those also lead elsewhere."""
    changed = case.draws.sample(pairs, case.draws.integer(min(1, len(pairs)), len(pairs)))
    rows = {z: case.draws.choice([phi[z].p, case.draws.small_row(phi.states)]) for z in changed}
    return phi.changed({z: Kernel(p, bernoulli(ONE)) for z, p in rows.items()})


def _least_cost(whole: CommunicatingClass, models: Sequence[MDP], as_a_flow: bool) -> Fraction:
    """min Σ η δ* subject to Σ η KL ≥ 1 for each model. KL is rounded down, so the value errs a little upward."""
    phi = whole.model
    column = {z: j for j, z in enumerate(phi.pairs)}
    rows = [
        {column[z]: round_down(kl, WEIGHT_BITS) for z, kl in divergences(phi, psi).items() if kl is not INFINITY}
        for psi in models
    ]
    floors = [ONE] * len(rows)
    for y in phi.states if as_a_flow else ():  # The net outflows add up to 0, so none is positive if none is negative.
        rows.append({column[z]: (z[0] == y) - phi[z].p[y] for z in phi.pairs})
        floors.append(ZERO)
    gaps = list(map(whole.setting(whole.bias).gap, phi.pairs))
    return minimise(LinearProgram(gaps, rows, floors)).value
