"""Section 5: the restricted sets, what holds at each step of DEL, and how it behaves on single instances."""

from collections import Counter
from fractions import Fraction
from itertools import islice

from hypothesis import strategies as st

from structured_rl.api import lower_bounds
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.formats.examples.classic import bandit
from structured_rl.simulation.steps import feasible_within, make_algorithm, printed_step, setting_within
from structured_rl.spec import restriction
from structured_rl.spec.algorithm import DEL, Decision, printed_zeta
from structured_rl.spec.covering import divergences, information
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.model import MDP, Correspondence
from structured_rl.spec.restriction import is_confusing_within
from structured_rl.spec.structure import violation
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check import strategies
from structured_rl_check.claims.claim import Facts, Sampled, WorkedExample
from structured_rl_check.claims.sampling import Outcome, SampledCase
from structured_rl_check.claims.statements.box import Box, ln
from structured_rl_check.claims.statements.inclusions import LIPSCHITZ
from structured_rl_check.claims.statements.intervals import overlap
from structured_rl_check.generator.random_models import between
from structured_rl_check.strategies.histories import play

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


@WorkedExample(
    "zeta-falls-slowly",
    "5",
    "Algorithm 1",
    "ζ_t is still above 0.275 at t = 10⁶, and above 1/10 at t = 10^3519. A gap of at most ζ_t leaves F empty.",
    "natural logarithms; the means (1/2, 2/5)",
)
def zeta_falls_slowly() -> Facts:
    tenth = Fraction(1, 10)
    yield "0.275 < ζ < 0.276 at t = 10⁶", Fraction(275, 1000) < printed_zeta(10**6) < Fraction(276, 1000)
    yield "ζ passes 1/10 between t = 10^3519 and 10^3520", printed_zeta(10**3520) < tenth < printed_zeta(10**3519)
    yield "at ζ = 1/10, F is empty", feasible_within(setting_within(bandit(["1/2", "2/5"]), None, tenth)) is None


@WorkedExample(
    "zeta-breaks-inclusion",
    "5",
    "F_un(φ; C, ζ), as we read it",
    "With δ*(·; φ, C, ζ) put into F_un, the set need not lie inside F_Φ(φ; C, ζ) while ζ > 0.",
    "the means (3/4, 1/4), and ζ = 2/5",
)
def zeta_breaks_inclusion() -> Facts:
    phi, psi, eta = bandit(["3/4", "1/4"]), bandit(["3/4", "7/20"]), {(0, 1): Fraction(8)}
    setting = setting_within(phi, None, "2/5")
    relaxed = feasible_within(setting, name="del-un")
    yield "η = 8 is in F_un(φ; C, ζ)", relaxed is not None and bool(relaxed.contains(eta))
    yield "ψ = (3/4, 7/20) is in Δ(φ; C, ζ)", bool(is_confusing_within(setting, psi, None))
    yield "but η KL < 1/5", information(eta, divergences(phi, psi)) < Fraction(1, 5)


@WorkedExample(
    "del-stops-exploring",
    "5",
    "Algorithm 1",
    "When the estimates of the optimal pairs break Φ and every other gap exceeds ζ_t, nothing is confusing. DEL "
    "then exploits as soon as Monotonize and Estimate allow it.",
    "two states with c = 1/100; each optimal pair has 1,000 plays, and each other pair 4",
)
def del_stops_exploring() -> Facts:
    structure = Lipschitz([0, "1/100"], [0, 1], 1, 1)

    def tally(plays: int, ones: int) -> Tally:
        return Tally(plays, Fraction(ones), {0: plays // 2, 1: plays // 2}, {ZERO: plays - ones, ONE: ones})

    def decide(optimal_wins: int, other_wins: int) -> tuple[bool, str]:
        """Whether φ_t is in Φ, and the phase. The optimal pair of state 0 has won 900 times."""
        other = tally(4, other_wins)
        counts = Counts(((tally(1000, 900), other), (tally(1000, optimal_wins), other)))
        decision = printed_step("del", structure)(counts, 0, 2009)
        return violation(decision.restriction.model, structure) is None, decision.phase

    yield "with 900 wins at both optimal pairs, φ_t is in Φ and DEL explores", decide(900, 2) == (True, "explore")
    yield "with 900 and 920, φ_t is outside Φ and DEL exploits", decide(920, 2) == (False, "exploit")
    yield (
        "if the other pairs then win 3 of 4, not 2, a gap is below ζ_t and DEL explores",
        decide(920, 3) == (False, "explore"),
    )


@WorkedExample(
    "del-starves",
    "5",
    "Algorithm 1",
    "When F is empty, a pair with δ_t > 0 gets the rate 0, so an unlucky best arm is left to the forced plays.",
    "three arms that return 1, 1, 0, 1, 0, … and 0, 1, 0, 1, … and 0, 0, 0, …; γ = 1",
)
def del_starves() -> Facts:
    decisions = unlucky_best_arm(make_algorithm("del"))
    for horizon, plays in (100, (49, 49, 2)), (1000, (499, 498, 3)):
        yield f"after {horizon:,} steps the counts are {plays}", decisions[horizon].plays == plays
    empty = [decision for decision in decisions if decision.phase == "explore" and decision.feasible is None]
    yield "over 900 of those steps explore with an empty F", len(empty) > 900
    yield "none of them plays the third arm", all(decision.action != 2 for decision in empty)


def unlucky_best_arm(algorithm: DEL) -> list[Decision]:
    """The first 1,001 decisions on the three arms of `del-starves`."""
    streams = [1] + [1, 0] * 500, [0, 1], [0]
    outcomes = {(0, a): [(Fraction(reward), 0) for reward in stream] for a, stream in enumerate(streams)}
    return [decision for _, decision in islice(play(algorithm, [3], outcomes), 1001)]
