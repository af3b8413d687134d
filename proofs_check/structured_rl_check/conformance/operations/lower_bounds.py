"""Section 4: confusing models, the constants K, and the rates that attain them."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

from structured_rl.api import lower_bounds
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.confusing import Verdict
from structured_rl.spec.connectivity import is_ergodic
from structured_rl.spec.model import Pair
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import Constant, Problem
from structured_rl_check.conformance.adapters.contract import Declaration, NotJudged
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations.conditioning import BEYOND_DOUBLES, WELL_CONDITIONED, Conditioning
from structured_rl_check.conformance.operations.divergences import require_between
from structured_rl_check.conformance.operations.judging import (
    Operation,
    Terms,
    Wrong,
    operation,
    read_list,
    read_number,
    read_truth,
)
from structured_rl_check.conformance.operations.planning import MODEL


def _applies(constant: Constant, model: ModelInput, declared: Declaration) -> bool:
    if model.domain not in ("ergodic", declared.K_domain) or not model.is_bernoulli:
        return False
    if constant in ("K_un", "K_unstructured") and model.domain == "ergodic":
        return True
    if constant == "K_structured" and model.kind not in declared.structures:
        return False
    problem = Problem(model.mdp, model.structure, model.solution)
    return not problem.is_large and problem.why_not(constant) is None


def _has_rates(model: ModelInput, declared: Declaration) -> bool:
    """Where a learner must pay to reach some state, the rates are a flow, and no test of one is complete."""
    if not _applies(_governing(model), model, declared):
        return False
    return model.domain == "ergodic" or not Problem(model.mdp, None, model.solution).needs_flow


@lru_cache(maxsize=256)
def _bound(constant: Constant, model: ModelInput) -> Bound:
    structure = None if constant in ("K_un", "K_unstructured") else model.structure
    bound = lower_bounds.bounds(model.mdp, structure, structured_width="1e-7")[constant]
    assert bound is not None
    return bound


def _relative_tolerance(model: ModelInput, tolerance: Fraction, terms: Terms) -> Fraction:
    """K is a sum of reciprocals: of gaps, and of a Kinf that turns infinite when the gain reaches 1."""
    if terms.exact:
        return tolerance
    conditioning, solution = Conditioning(model, tolerance), model.solution
    conditioning.require_resolvable()
    room = 1 - solution.gain[0] if len(model.mdp.states) > 1 else ONE
    if conditioning.near_tie or room <= conditioning.allowance:
        raise NotJudged(BEYOND_DOUBLES)
    return conditioning.allowance * max(ONE, (1 + solution.span) / WELL_CONDITIONED / (solution.min_gap or ONE))


def _ceiling(constant: Constant, model: ModelInput, terms: Terms) -> Fraction:
    """K_Φ jumps where an alternative can only tie, so in doubles it may be that of slightly larger L and L′."""
    if constant != "K_structured" or terms.exact or not model.lipschitz:
        return _bound(constant, model).upper
    x, a, stretch = model.lipschitz.states, model.lipschitz.actions, 1 + terms.tolerance / 100
    wider = Lipschitz(x.points, a.points, x.constant * stretch, a.constant * stretch, x.exponent, a.exponent)
    return _bound(constant, replace(model, lipschitz=wider)).upper


def _judge_constant(constant: Constant, model: ModelInput, answer: object, terms: Terms) -> None:
    bound = _bound(constant, model)
    rational = constant in ("K_un", "K_lip") and bound.lower == bound.upper
    tolerance = terms.rounding if rational else terms.tolerance
    try:
        require_between(answer, bound.lower, bound.upper, tolerance, constant)
    except Wrong:
        tolerance = _relative_tolerance(model, tolerance, terms)
        require_between(answer, bound.lower, _ceiling(constant, model, terms), tolerance, constant)


def _governing(model: ModelInput) -> Constant:
    return "K_structured" if model.kind else "K_unstructured"


@operation(ModelInput, (*MODEL, "structure"), lambda model, _: _bound(_governing(model), model).rates, _has_rates)
def judge_exploration_rates(model: ModelInput, answer: object, terms: Terms) -> None:
    """By state and action, any η in F_Φ that attains K_Φ; the structure may be null; optimal pairs are not read."""
    mdp, setting = model.mdp, lower_bounds.setting(model.mdp)
    rows = read_list(answer, len(mdp.states), "η")
    table = [read_list(row, mdp.shape[x], f"η[{x}]") for x, row in enumerate(rows)]
    tolerance = _relative_tolerance(model, terms.tolerance, terms)
    eta = {(x, a): read_number(table[x][a], f"η[{x}][{a}]") for x, a in setting.suboptimal}
    if any(rate < -tolerance * max(ONE, *eta.values()) for rate in eta.values()):
        raise Wrong("a rate is negative")
    raised: dict[Pair, Fraction | Infinity] = dict.fromkeys(mdp.pairs, INFINITY)
    raised |= {z: max(rate, ZERO) * (1 + tolerance) + tolerance for z, rate in eta.items()}
    if (membership := lower_bounds.is_feasible(raised, mdp, model.structure)).holds is False:
        raise Wrong(f"η is not in F_Φ: {membership.reason}")
    cost = sum((rate * setting.gap(z) for z, rate in eta.items()), ZERO)
    if cost > _bound(_governing(model), model).upper * (1 + tolerance):
        require_between(cost, ZERO, _ceiling(_governing(model), model, terms), tolerance, "η is feasible, but its cost")


def _confusing(model: ModelInput) -> Verdict:
    assert model.psi
    return lower_bounds.is_confusing(model.mdp, model.psi)


def _has_alternative(model: ModelInput, declared: Declaration) -> bool:
    return model.psi is not None and is_ergodic(model.mdp) and model.is_bernoulli


@operation(
    ModelInput, (*MODEL, "psi_transitions", "psi_rewards"), lambda model, _: bool(_confusing(model)), _has_alternative
)
def judge_is_confusing(model: ModelInput, answer: object, terms: Terms) -> None:
    """Whether ψ is a confusing model for φ, with no structure."""
    if read_truth(answer) == bool(verdict := _confusing(model)):
        return
    if not terms.exact and (psi := model.psi):
        phi, g, h = model.mdp, model.solution.gain, model.solution.bias
        changes = [abs(psi[z].r - phi[z].r) + psi[z].p.l1_distance(phi[z].p) for z in phi.pairs]
        margins = [abs(psi[x, a].value(h) - g[x] - h[x]) for x, a in phi.pairs]
        conditioning = Conditioning(model, terms.tolerance)
        if conditioning.near_tie or any(0 < size <= 2 * conditioning.allowance for size in changes + margins):
            raise NotJudged(BEYOND_DOUBLES)
    raise Wrong(f"ψ is {'' if verdict else 'not '}confusing: {verdict.reason}")


def _constant(constant: Constant, returns: str, *more: str) -> Operation[ModelInput]:
    return Operation(
        constant,
        ModelInput,
        (*MODEL, *more),
        returns,
        lambda model, _: _bound(constant, model),
        partial(_judge_constant, constant),
        partial(_applies, constant),
    )


OPERATIONS = (
    judge_is_confusing,
    _constant("K_un", "The value of P(φ, F_un): Σ 2 (H + 1)² / δ over the suboptimal pairs."),
    _constant("K_lip", "The value of P(φ, F_lip).", "structure"),
    _constant("K_unstructured", "K_Φ with no structure: Σ δ / Kinf over the suboptimal pairs."),
    _constant("K_structured", "K_Φ under the structure.", "structure"),
    judge_exploration_rates,
)
