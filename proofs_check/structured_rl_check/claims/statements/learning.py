"""Section 5: the restricted sets, and what holds at each step of DEL."""

from collections import Counter
from fractions import Fraction

from hypothesis import strategies as st

from structured_rl.api import lower_bounds
from structured_rl.exact.infinity import INFINITY
from structured_rl.simulation.steps import feasible_within, printed_step, setting_within
from structured_rl.spec import restriction
from structured_rl.spec.covering import divergences, information
from structured_rl.spec.model import MDP, Correspondence
from structured_rl.spec.restriction import is_confusing_within
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Sampled
from structured_rl_check.claims.sampling import Outcome, SampledCase
from structured_rl_check.claims.statements.box import Box, ln
from structured_rl_check.claims.statements.inclusions import LIPSCHITZ
from structured_rl_check.claims.statements.intervals import overlap
from structured_rl_check.generator.random_models import between

_ERGODIC = strategies.ergodic_models((1, 3), (2, 3))
_ZETAS = st.sampled_from([Fraction(1, 10), Fraction(1, 4), Fraction(1, 2), Fraction(1, 100)])


@Sampled(
    "restricted-gaps",
    "5",
    "Definition of δ*(·; φ, C, ζ)",
    "If C keeps an optimal action of each state, δ*(z; φ, C, ζ) is δ*(z) where that exceeds ζ, and 0 elsewhere.",
    "φ ergodic",
    twin="The same for any C.",
)
def restricted_gaps(case: SampledCase) -> Outcome:
    phi = case.draw(_ERGODIC, "phi")
    whole, C, zeta = lower_bounds.setting(phi), _correspondence(case, phi), case.draw(_ZETAS, "zeta")
    within = setting_within(phi, C, zeta)
    same = all(within.gap(z) == (whole.gap(z) if whole.gap(z) > zeta else 0) for z in phi.pairs)
    premise = all(set(kept) & set(optimal) for kept, optimal in zip(C, whole.optimal_actions))
    return Outcome(same or not premise, nontrivial=premise and bool(whole.suboptimal), twin=lambda: same)


@Sampled(
    "restricted-confusing",
    "5",
    "Definition of Δ_Φ(φ; C, ζ)",
    "Some a ∉ O(x; φ(C)) has δ*(x, a; ψ, C, ζ) = 0 iff some has (Bᵃ_ψ h)(x) ≥ g + h(x) − ζ. "
    "And F_Φ(φ; C, ζ) is empty iff that holds for ψ = φ.",
    "φ ergodic, φ ≪ ψ, ψ = φ on the optimal pairs of φ(C), ζ > 0",
    twin="The same without ζ on the right.",
)
def restricted_confusing(case: SampledCase) -> Outcome:
    phi = case.draw(_ERGODIC, "phi")
    C, zeta = _correspondence(case, phi), case.draw(_ZETAS, "zeta")
    setting = setting_within(phi, C, zeta)
    changes = {z: case.draws.kernel(phi.states, strategies.reward_laws()) for z in setting.suboptimal}
    psi = case.show("psi", between(phi, phi.changed(changes), Fraction(1, 2)))
    confusing = restriction.Delta_Phi(phi, C, zeta, [psi])
    literal = psi in confusing
    empty = feasible_within(setting, name="del-un") is None
    F = restriction.F_Phi(phi, C, zeta, [psi])
    if literal and not empty:  # Then ψ gives the one constraint of F.
        ones = dict.fromkeys(phi.pairs, Fraction(1))
        weight, kl = information(ones, F.rows[0]), information(ones, divergences(phi, psi))
        if weight is INFINITY or kl is INFINITY or not overlap(weight, kl):
            return Outcome(False)
    return Outcome(
        literal == bool(is_confusing_within(setting, psi, None)) and empty == (phi in confusing) == F.is_empty,
        nontrivial=phi != psi,
        twin=lambda: literal == bool(is_confusing_within(setting_within(phi, C), psi, None)),
    )


@Sampled(
    "del-bookkeeping",
    "5",
    "Algorithm 1",
    "At every step, each C_t(x) = {a : N_t(x, a) ≥ log² N_t(x)} is non-empty, the phase has an action to play, "
    "and φ_t holds the empirical frequencies.",
    "DEL on F_un chose every action; t ≤ 60",
    twin="C_t always holds every action.",
    share=Fraction(1, 5),
)
def del_bookkeeping(case: SampledCase) -> Outcome:
    phi = case.draw(strategies.models((1, 3), (2, 3)), "phi")
    history = case.draw(strategies.del_histories(phi, "del-un"), "history")
    for t, decision in enumerate(history.decisions):
        past, estimate = history.transitions[:t], decision.restriction.model
        plays = Counter((step.state, step.action) for step in past)
        visits = Counter([*(step.state for step in past), decision.state])
        literal = tuple(tuple(a for a in phi.actions(x) if plays[x, a] >= ln(visits[x]) ** 2) for x in phi.states)
        moves = Counter(((x, a), y) for x, a, _, y in past)
        if not (
            decision.restriction.allowed == literal
            and decision.action in decision.candidates
            and all(estimate[z].p[y] * plays[z] == n for (z, y), n in moves.items())
            and sum(estimate[z].r * n for z, n in plays.items()) == sum(step.reward for step in past)
        ):
            return Outcome(False)
    sizes = [tuple(map(len, decision.restriction.allowed)) for decision in history.decisions]
    return Outcome(True, nontrivial=len(sizes) > 5, twin=lambda: set(sizes) == {phi.shape})


@Sampled(
    "del-phases",
    "5",
    "Algorithm 1",
    "A step has the ζ_t, γ_t, phase, rates and action that a second, separate statement of the box gives.",
    "any counts; DEL on F_un, on F_lip, and on F_Φ without structure",
    twin="Explore never plays an action that is optimal in φ′_t.",
)
def del_phases(case: SampledCase) -> Outcome:
    phi, structure = case.draw(LIPSCHITZ)
    learner = case.show("learner", case.draws.choice(["del-un", "del-lip", "del"]))
    gamma = case.show("gamma", case.draws.choice([Fraction(1), Fraction(1, 2), Fraction(3)]))
    counts = case.draw(strategies.del_counts(phi), "counts")
    x = case.show("state", case.draws.choice(phi.states))
    t = 1 + sum(map(sum, counts.plays))
    step = printed_step(learner, case.show("structure", structure if learner == "del-lip" else None), gamma)
    decision = step(counts, x, t)
    box = Box(learner, structure, gamma, counts, x, t)
    return Outcome(
        case.show("objection", box.objection(decision)) is None,
        twin=lambda: decision.phase != "explore" or decision.action not in box.optimal[x],
    )


def _correspondence(case: SampledCase, phi: MDP) -> Correspondence:
    """Some of each state's actions, and at least one."""
    kept = [case.draws.sample(range(count), case.draws.integer(1, count)) for count in phi.shape]
    return case.show("C", tuple(tuple(sorted(actions)) for actions in kept))
