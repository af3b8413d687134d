"""Statements that are false as printed, with stored counterexamples, and the finite facts that count against DEL."""

from fractions import Fraction
from itertools import islice

from structured_rl import api
from structured_rl.exact.functions import log
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.models.classic import bandit
from structured_rl.search.policies import solve
from structured_rl.simulation.steps import feasible_within, printed_step, setting_within
from structured_rl.spec.algorithm import printed_zeta
from structured_rl.spec.connectivity import is_communicating
from structured_rl.spec.covering import Rates, divergences, information
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP
from structured_rl.spec.relaxations import printed_unstructured_bound
from structured_rl.spec.restriction import is_confusing_within
from structured_rl.spec.structure import violation
from structured_rl_check.claims.claim import Proved, Refuted, Steps
from structured_rl_check.claims.confusion import share_no_policy
from structured_rl_check.claims.gains import solves_optimality_equation
from structured_rl_check.claims.oracles import optimal_policies
from structured_rl_check.strategies.histories import play

_TO_0, _TO_1 = [1, 0], [0, 1]
_THREE_ARMS = Lipschitz([0], [0, "7/8", 1], 1, 1)


@Refuted(
    "optimality-equation-as-printed",
    "3",
    "Preliminaries",
    "f ∈ Π* iff g^f + h^f = B* h^f.",
    "φ communicating",
    corrected="optimality-equation",
)
def optimality_equation() -> Steps:
    f = 0, 0
    phi = MDP([[_TO_0, _TO_1], [_TO_1, _TO_0]], [[0, 0], [1, 0]])
    yield f"{phi} is communicating", is_communicating(phi)
    yield "f = (0, 0) solves the equation", solves_optimality_equation(phi, f)
    yield "but f is not optimal", f not in optimal_policies(phi)
    phi = MDP([[_TO_0, _TO_1], [_TO_0, _TO_0]], [[1, 0], [0, 1]])
    yield f"{phi} is communicating", is_communicating(phi)
    yield "f = (0, 0) is optimal", f in optimal_policies(phi)
    yield "but f does not solve the equation", not solves_optimality_equation(phi, f)


@Refuted(
    "becomes-optimal-as-printed",
    "4.1",
    "After Theorem 2",
    "(Bᵃ_ψ h*)(x) > g* + h*(x) iff a becomes optimal in x under ψ.",
    "φ ergodic; ψ differs only at (x, a)",
    corrected="becomes-optimal",
)
def becomes_optimal() -> Steps:
    phi, psi = bandit(["1/2", "1/4"]), bandit(["1/2", "1/2"])
    yield "from the means (1/2, 1/4) to (1/2, 1/2), arm 1 becomes optimal", 1 in solve(psi).optimal_actions[0]
    yield "but the strict inequality fails", not api.setting(phi).challenges((0, 1), psi[0, 1])


@Refuted(
    "unstructured-bound-as-printed",
    "4.1",
    "After Theorem 2",
    "K_un, the constant of log T that F_un gives, is 2 (H + 1)² SA log T / δ_min.",
    "φ ergodic",
    corrected="unstructured-bound",
)
def unstructured_bound() -> Steps:
    phi = bandit(["1/2", "1/4"])
    value, printed = api.bounds(phi).K_un, printed_unstructured_bound(api.setting(phi))
    yield "for the means (1/2, 1/4), P(φ, F_un) has the value 8", value is not None and value.lower == value.upper == 8
    yield "the printed expression is 16 log T, which is above 8 from T = 2 on", printed == 16 and printed * log(2) > 8


@Refuted(
    "decoupling-as-printed",
    "4.1",
    "Lemma 1",
    "If ψ₀ shares no optimal policy with φ, then ψ₁ or ψ₂ shares none.",
    "any φ: the lemma does not ask for ergodicity",
    corrected="decoupling",
)
def decoupling() -> Steps:
    def model(first: str, second: str) -> MDP:
        return MDP([[_TO_0, _TO_1], [_TO_0, _TO_0]], [["1/2", first], ["1/2", second]])

    phi = model("0", "0")
    yield f"{phi} is communicating", is_communicating(phi)
    yield "action 1 is suboptimal in both states", solve(phi).optimal_actions == ((0,), (0,))
    yield "with r(0, 1) = 1/2 alone, an optimal policy is shared", not share_no_policy(phi, model("1/2", "0"))
    yield "with r(1, 1) = 1 alone, too", not share_no_policy(phi, model("0", "1"))
    yield "but with both, none is", share_no_policy(phi, model("1/2", "1"))


@Refuted(
    "decoupling-under-structure",
    "4.1",
    "Lemma 1",
    "Under any structure, the models ψ₁ and ψ₂ are in Φ, so that one of them is confusing when ψ₀ is.",
    "φ ergodic; φ and ψ₀ in Φ",
    corrected="decoupling",
)
def decoupling_under_structure() -> Steps:
    phi = bandit(["1/2", "1/4", "1/4"])
    yield "arms at 0, 7/8 and 1 with means (1/2, 1/4, 1/4) are Lipschitz for L′ = 1", not violation(phi, _THREE_ARMS)
    yield "ψ₀ = (1/2, 5/8, 5/8) is confusing", bool(api.is_confusing(phi, bandit(["1/2", "5/8", "5/8"]), _THREE_ARMS))
    for means in ["1/2", "5/8", "1/4"], ["1/2", "1/4", "5/8"]:
        yield f"but ({', '.join(means)}) is outside Φ", violation(bandit(means), _THREE_ARMS) is not None


@Refuted(
    "lip-inclusion-for-estimates",
    "5",
    "Theorem 3, as DEL uses it",
    "F_lip(φ) ⊂ F_Φ(φ), also when φ is an estimate.",
    "φ ergodic, but not necessarily in Φ",
    corrected="sharp-inclusion",
)
def lip_inclusion() -> Steps:
    phi, psi = bandit(["1/2", "7/16", "0"]), bandit(["1/2", "7/16", "17/32"])
    eta: Rates = {(0, 0): INFINITY, (0, 1): Fraction(512), (0, 2): ZERO}
    yield "for arms at 0, 7/8 and 1 and L′ = 1, φ = (1/2, 7/16, 0) is outside Φ", bool(violation(phi, _THREE_ARMS))
    yield "η = (∞, 512, 0) is in F_lip", eta in api.feasible_set(phi, _THREE_ARMS).covering
    yield "ψ = (1/2, 7/16, 17/32) is confusing", bool(api.is_confusing(phi, psi, _THREE_ARMS))
    yield "but Σ η KL = 0", information(eta, divergences(phi, psi)) == 0


@Proved(
    "zeta-falls-slowly",
    "5",
    "Algorithm 1",
    "ζ_t is above 0.275 up to t = 10⁶, and above 1/10 up to t = 10^3519. While a gap is at most ζ_t, F is empty.",
    "natural logarithms",
    assumes=("ζ_t never rises.",),
)
def zeta_falls_slowly() -> Steps:
    yield "0.275 < ζ < 0.276 at t = 10⁶", Fraction(275, 1000) < printed_zeta(10**6) < Fraction(276, 1000)
    yield (
        "ζ passes 1/10 between t = 10^3519 and 10^3520",
        printed_zeta(10**3520) < Fraction(1, 10) < printed_zeta(10**3519),
    )
    yield (
        "at ζ = 1/10 the means (1/2, 2/5) have an empty F",
        not feasible_within(setting_within(bandit([0.5, 0.4]), None, 0.1)),
    )


@Proved(
    "zeta-breaks-inclusion",
    "5",
    "F_un(φ; C, ζ), as we read it",
    "With δ*(·; φ, C, ζ) put into F_un, the set need not lie inside F_Φ(φ; C, ζ) while ζ > 0.",
    "the means (3/4, 1/4), and ζ = 2/5",
)
def zeta_breaks_inclusion() -> Steps:
    phi, psi, eta = bandit(["3/4", "1/4"]), bandit(["3/4", "7/20"]), {(0, 1): Fraction(8)}
    setting = setting_within(phi, None, "2/5")
    relaxed = feasible_within(setting, name="del-un")
    yield "η = 8 is in F_un(φ; C, ζ)", relaxed is not None and relaxed.contains(eta)
    yield "ψ = (3/4, 7/20) is in Δ(φ; C, ζ)", bool(is_confusing_within(setting, psi, None))
    yield "but η KL < 1/5", information(eta, divergences(phi, psi)) < Fraction(1, 5)


@Proved(
    "del-stops-exploring",
    "5",
    "Algorithm 1",
    "When the estimates of the optimal pairs break Φ, nothing is confusing, and DEL exploits with few other plays.",
    "two states with c = 1/100; each optimal pair has 1,000 plays, and each other pair 4",
)
def del_stops_exploring() -> Steps:
    def tally(plays: int, ones: int) -> Tally:
        return Tally(plays, Fraction(ones), {0: plays // 2, 1: plays // 2}, {ZERO: plays - ones, ONE: ones})

    structure = Lipschitz([0, "1/100"], [0, 1], 1, 1)
    for ones, side, phase in (900, "in", "explore"), (920, "outside", "exploit"):
        counts = Counts(((tally(1000, 900), tally(4, 2)), (tally(1000, ones), tally(4, 2))))
        decision = printed_step("del", structure)(counts, 0, 2009)
        inside = violation(decision.restriction.model, structure) is None
        yield (
            f"with 900 and {ones} wins in 1,000, φ_t is {side} Φ, and the phase is {phase}",
            decision.phase == phase and inside == (side == "in"),
        )


@Proved(
    "del-starves",
    "5",
    "Algorithm 1",
    "When F is empty, a pair with δ_t > 0 gets the rate 0, so an unlucky best arm is left to the forced plays.",
    "three arms that return 1, 1, 0, 1, 0, … and 0, 1, 0, 1, … and 0, 0, 0, …; γ = 1",
)
def del_starves() -> Steps:
    streams = [1] + [1, 0] * 500, [0, 1], [0]
    outcomes = {(0, a): [(Fraction(reward), 0) for reward in stream] for a, stream in enumerate(streams)}
    decisions = [decision for _, decision in islice(play(printed_step("del"), [3], outcomes), 1001)]
    for horizon, plays in (100, (49, 49, 2)), (1000, (499, 498, 3)):
        yield f"after {horizon:,} steps the counts are {plays}", decisions[horizon].plays == plays
    empty = [d for d in decisions if d.phase == "explore" and d.feasible is None]
    yield "over 900 of those steps explore with an empty F", len(empty) > 900
    yield "none of them plays the third arm", all(d.action != 2 for d in empty)
