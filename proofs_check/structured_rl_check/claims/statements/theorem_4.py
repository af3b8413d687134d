"""Theorem 4 and the tightness of Theorem 1. No run decides a limit, so the verdicts here come from Coq."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import log

from structured_rl.api import lower_bounds
from structured_rl.formats.examples.classic import bandit
from structured_rl.simulation.executors import InProcess
from structured_rl.simulation.runs import simulate
from structured_rl.simulation.steps import make_algorithm, setting_within
from structured_rl.spec.algorithm import Decision, step
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Asymptotic, Facts, Proved, Refuted
from structured_rl_check.claims.sampling import VACUOUS, Outcome, SampledCase
from structured_rl_check.claims.statements.box import Box, ln
from structured_rl_check.claims.statements.confusion import ERGODIC
from structured_rl_check.claims.statements.intervals import WIDTH, overlap
from structured_rl_check.claims.statements.learning import unlucky_best_arm

_MANY_ACTIONS = strategies.ergodic_models((1, 2), (3, 4))


@Refuted(
    "theorem-4",
    "5",
    "Theorem 4",
    "DEL(γ), as printed in the main text, has lim sup R_T / log T ≤ (1 + γ) K_Φ.",
    "Bernoulli rewards; φ ergodic and in the interior of Φ; η* unique and continuous at φ",
    erratum="error",
    theorems=("theorem_4_is_false", "algorithms_can_be_followed"),
    paper="It says this. On the arms (1/2, 1/2, 3/4), rare histories make the ratio tend to ∞. "
    "A one-line change restores the theorem without structure.",
    corrected="theorem-4-repaired",
)
def theorem_4() -> Facts:
    return _cause("del")


theorem_4_simplified = replace(
    theorem_4,
    id="theorem-4-simplified",
    text="On F_un and on F_lip, as we read them, DEL(γ) has lim sup R_T / log T ≤ (1 + γ) K_un and (1 + γ) K_lip.",
    erratum="caveat",
    theorems=(*theorem_4.theorems, "theorem_4_is_false_with_F_lip"),
    paper="It says this of sets that its supplement defines. We have not seen it, so we refute only our ruling 6.",
)(lambda: _cause("del-un"))


@Proved(
    "theorem-4-repaired",
    "5",
    "Theorem 4, with our repair",
    "If the pairs with δ_t > 0 keep their usual rates when F is empty, then lim sup R_T / log T ≤ (1 + γ) K_Φ. "
    "On F_un the bound is (1 + γ) K_un.",
    "φ ergodic, no structure; the printed ζ_t, or any ζ_t ≥ 0 that tends to 0",
    theorems=("theorem_4_repaired", "printed_zeta_vanishes", "algorithms_can_be_followed"),
    tested="No run can test a limit, so the property tests the step that the proof needs. While an action outside C_t "
    "lacks the plays of its rate, its state plays only actions with N_t(x, a) < log² N_t(x) + 1.",
    twin="The same for Algorithm 1 as printed.",
)
def theorem_4_repaired(case: SampledCase) -> Outcome:
    phi = case.draw(_MANY_ACTIONS)
    learner = case.show("learner", case.draws.choice(["del-un", "del"]))
    counts = case.draw(strategies.del_counts(phi), "counts")
    x = case.show("state", case.draws.choice(phi.states))
    t = 1 + sum(map(sum, counts.plays))
    box = Box(learner, None, Fraction(1), counts, x, t)
    if not box.gain.is_constant or not any(box.lacks_plays(a) for a in phi.actions(x) if a not in box.C[x]):
        return VACUOUS

    def plays_a_rare_action(decision: Decision) -> bool:
        return counts.plays[x][decision.action] < ln(box.visits(x)) ** 2 + 1

    printed = make_algorithm(learner)
    decision = step(replace(printed, repaired=True), counts, x, t)
    return Outcome(
        plays_a_rare_action(decision),
        nontrivial=decision.phase in ("exploit", "explore"),
        twin=lambda: plays_a_rare_action(step(printed, counts, x, t)),
    )


@Proved(
    "theorem-1-tight",
    "5",
    "Theorem 1, with our repair of Algorithm 1",
    "Some learner is uniformly good, and has R_T / log T → K_Φ on every ergodic model.",
    "no structure",
    theorems=("theorem_1_is_tight",),
    tested="No run can test a limit. The rates that del-tight asks when its estimate is φ cost the K_Φ that we report.",
    twin="The same with ζ = 1/10.",
    share=Fraction(1, 2),
)
def theorem_1_tight(case: SampledCase) -> Outcome:
    phi = case.draw(ERGODIC, "phi")
    bound = lower_bounds.bounds(phi, width=WIDTH).K_unstructured

    def costs_the_bound(zeta: Fraction) -> bool:
        setting = setting_within(phi, None, zeta).gapless_as_optimal
        F = make_algorithm("del-tight").feasible(setting)
        return overlap(bound, sum((F.rate(z) * setting.gap(z) for z in setting.suboptimal), Fraction(0)))

    return Outcome(
        costs_the_bound(Fraction(0)),
        nontrivial=bound is not None and bound.lower > 0,
        twin=lambda: costs_the_bound(Fraction(1, 10)),
    )


@Asymptotic(
    "optimal-counts",
    "4.1",
    "After Theorem 2",
    "An optimal algorithm has E[N_T(z)] ∼ log T / Kinf(z) at each suboptimal pair.",
    "φ ergodic, no structure",
    ingredients=("single-pair", "kinf-duality", "kinf-rates", "unstructured-constant"),
)
def optimal_counts() -> Iterator[str]:
    phi, steps = bandit(["1/2", "9/10"]), 500
    run = simulate(phi, learners="del-repaired", steps=steps, seeds=1, executor=InProcess()).runs[0]
    rate, wanted = run.counts[0][0] / log(steps), 1 / float(lower_bounds.kinf(phi, (0, 0)))
    yield f"for the means (1/2, 9/10), 1/Kinf is {wanted:.2f}"
    yield f"del-repaired has N / log T = {rate:.2f} in one run of T = {steps} steps"


def _cause(learner: str) -> Facts:
    """One history of the kind that Coq's proof counts. Every history has a positive chance on its model."""
    printed = make_algorithm(learner)
    starved, mended = (unlucky_best_arm(each)[-1].plays for each in (printed, replace(printed, repaired=True)))
    yield (
        f"if two arms nearly tie and the third has returned only 0, 1,000 steps give the counts {starved}",
        starved[2] == 3,
    )
    yield f"with the repair they give {mended}", mended[2] > 5 * starved[2]
