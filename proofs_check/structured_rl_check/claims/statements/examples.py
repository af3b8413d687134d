"""Section 5: single instances that show how DEL behaves at a finite time. None alone contradicts the paper."""

from fractions import Fraction
from itertools import islice

from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.formats.examples.classic import bandit
from structured_rl.simulation.steps import feasible_within, make_algorithm, printed_step, setting_within
from structured_rl.spec.algorithm import DEL, Decision, printed_zeta
from structured_rl.spec.covering import divergences, information
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.restriction import is_confusing_within
from structured_rl.spec.structure import violation
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.claims.claim import Facts, WorkedExample
from structured_rl_check.strategies.histories import play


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
