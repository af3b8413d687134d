"""An error, a typo and some caveats, each with a stored counterexample."""

from collections.abc import Sequence
from fractions import Fraction

import structured_rl as srl
from structured_rl.api import lower_bounds
from structured_rl.exact.functions import log
from structured_rl.formats.examples.classic import bandit
from structured_rl.search.policies import solve
from structured_rl.spec.connectivity import is_communicating
from structured_rl.spec.covering import Rates, divergences, information
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import Pi_star
from structured_rl.spec.relaxations import F_lip, K_un, printed_unstructured_bound
from structured_rl.spec.structure import violation
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.claims.claim import Facts, Refuted
from structured_rl_check.claims.statements.confusion import share_no_policy
from structured_rl_check.claims.statements.gains import solves_optimality_equation

_TO_0, _TO_1 = [1, 0], [0, 1]
_THREE_ARMS = Lipschitz([0], [0, "7/8", 1], 1, 1)
_TWO_STATES = Lipschitz([0, "1/8"], [0, 1], 1, 1)


def _two_states(means: Sequence[str]) -> MDP:
    """Arm 0 of the three becomes action 0 of both states, and arms 1 and 2 become their actions 1."""
    best, first, second = means
    return srl.MDP([[["1/2", "1/2"]] * 2] * 2, [[best, first], [best, second]])


@Refuted(
    "optimality-equation-as-printed",
    "3",
    "Preliminaries",
    "f ∈ Π* iff g^f + h^f = B* h^f.",
    "φ communicating",
    erratum="error",
    paper="It says this of communicating models. Its theorems need it only for ergodic ones, where it holds.",
    corrected="optimality-equation",
)
def optimality_equation() -> Facts:
    f = 0, 0
    phi = srl.MDP([[_TO_0, _TO_1], [_TO_1, _TO_0]], [[0, 0], [1, 0]])
    yield f"{phi} is communicating", is_communicating(phi)
    yield "f = (0, 0) solves the equation", solves_optimality_equation(phi, f)
    yield "but f is not optimal", f not in Pi_star(phi)
    phi = srl.MDP([[_TO_0, _TO_1], [_TO_0, _TO_0]], [[1, 0], [0, 1]])
    yield f"{phi} is communicating", is_communicating(phi)
    yield "f = (0, 0) is optimal", f in Pi_star(phi)
    yield "but f does not solve the equation", not solves_optimality_equation(phi, f)


@Refuted(
    "unstructured-bound-as-printed",
    "4.1",
    "After Theorem 2",
    "K_un, the constant of log T that F_un gives, is 2 (H + 1)² SA log T / δ_min.",
    "φ ergodic",
    erratum="typo",
    paper="The factor log T is a slip: it belongs to the regret, and Theorem 4 multiplies K_un by log T again.",
    corrected="unstructured-bound",
)
def unstructured_bound() -> Facts:
    setting = lower_bounds.setting(bandit(["1/2", "1/4"]))
    printed = printed_unstructured_bound(setting)
    yield "for the means (1/2, 1/4), P(φ, F_un) has the value 8", K_un(setting) == 8
    yield "the printed expression is 16 log T, which is above 8 from T = 2 on", printed == 16 and printed * log(2) > 8


@Refuted(
    "becomes-optimal-as-printed",
    "4.1",
    "After Theorem 2",
    "(Bᵃ_ψ h*)(x) > g* + h*(x) iff a is one of the optimal actions of x under ψ.",
    "φ ergodic; ψ differs only at (x, a)",
    erratum="caveat",
    paper="It says “becomes optimal”, which is right when read as “becomes the only optimal action”.",
    corrected="becomes-optimal",
)
def becomes_optimal() -> Facts:
    phi, psi = bandit(["1/2", "1/4"]), bandit(["1/2", "1/2"])
    yield "from the means (1/2, 1/4) to (1/2, 1/2), arm 1 joins the optimal ones", 1 in solve(psi).optimal_actions[0]
    yield "but the strict inequality fails", not lower_bounds.setting(phi).challenges((0, 1), psi[0, 1])


@Refuted(
    "decoupling-as-printed",
    "4.1",
    "Lemma 1",
    "Lemma 1 extends to communicating models.",
    "φ communicating, with O(x) as the actions whose gap is 0",
    erratum="caveat",
    paper="It does not say this. The lemma uses O(x; φ), which the paper defines only for ergodic φ.",
    corrected="decoupling",
)
def decoupling() -> Facts:
    def model(first: str, second: str) -> MDP:
        return srl.MDP([[_TO_0, _TO_1], [_TO_0, _TO_0]], [["1/2", first], ["1/2", second]])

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
    erratum="caveat",
    paper="It does not say this. The lemma holds under any structure, and the paper decouples only without one.",
    corrected="decoupling",
)
def decoupling_under_structure() -> Facts:
    for form, model, structure in ("three arms", bandit, _THREE_ARMS), ("two states", _two_states, _TWO_STATES):
        phi, both = model(["1/2", "1/4", "1/4"]), model(["1/2", "5/8", "5/8"])
        halves = model(["1/2", "5/8", "1/4"]), model(["1/2", "1/4", "5/8"])
        yield f"with {form}, φ = (1/2, 1/4, 1/4) is Lipschitz", violation(phi, structure) is None
        yield "ψ₀ = (1/2, 5/8, 5/8) is confusing", bool(lower_bounds.is_confusing(phi, both, structure))
        yield "but either change alone leaves Φ", all(violation(half, structure) for half in halves)


@Refuted(
    "lip-inclusion-for-estimates",
    "5",
    "Theorem 3, at DEL's estimates",
    "F_lip(φ) ⊂ F_Φ(φ), also when φ is an estimate outside Φ.",
    "φ ergodic, but not necessarily in Φ",
    erratum="caveat",
    paper="It does not say this. Theorem 3 is about φ ∈ Φ, and DEL's guarantee is a limit.",
    corrected="sharp-inclusion",
)
def lip_inclusion() -> Facts:
    eta: Rates = {(0, 1): Fraction(512)}
    for form, model, structure in ("three arms", bandit, _THREE_ARMS), ("two states", _two_states, _TWO_STATES):
        phi, psi = model(["1/2", "7/16", "0"]), model(["1/2", "7/16", "17/32"])
        yield f"with {form}, φ = (1/2, 7/16, 0) is outside Φ", violation(phi, structure) is not None
        yield "η = (0, 512, 0) is in F_lip", eta in F_lip(lower_bounds.setting(phi), structure)
        yield "ψ = (1/2, 7/16, 17/32) is confusing", bool(lower_bounds.is_confusing(phi, psi, structure))
        yield "but Σ η KL = 0", information(eta, divergences(phi, psi)) == 0
