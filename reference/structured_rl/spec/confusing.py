"""Section 4: the confusing MDPs Δ_Φ(φ)."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from structured_rl.spec.divergence import absolutely_continuous, divergence, keeps_support
from structured_rl.spec.model import MDP, Pair, require_same_pairs
from structured_rl.spec.optimality import Pi_star, Solver, solve
from structured_rl.spec.setting import Setting, require_reward_laws
from structured_rl.spec.structure import Predicate, Structure, violation


def Delta_Phi(setting: Setting, Phi: Collection[MDP]) -> list[MDP]:
    """Δ_Φ(φ) = {ψ ∈ Φ : φ ≪ ψ, (i) KL(x, a) = 0 for all a ∈ O(x; φ), (ii) Π*(φ) ∩ Π*(ψ) = ∅}.

    Φ is given as a collection of models, so that the set can be listed.
    """
    phi = setting.model
    optimal_policies = Pi_star(phi)
    return [
        psi
        for psi in Phi
        if absolutely_continuous(phi, psi)
        and all(divergence(phi[z], psi[z]) == 0 for z in phi.pairs if setting.is_optimal(z))
        and optimal_policies.isdisjoint(Pi_star(psi))
    ]


# Whether one ψ is a member, for any Φ and without listing policies. A no comes with its reason.


@dataclass(frozen=True)
class Verdict:
    """True, or false with the condition that fails and the pair at which it does."""

    failed: str | None = None
    """One of "structure", "support", "agreement", "policies" and "challenge"."""
    reason: str = "every condition holds"
    pair: Pair | None = None

    def __bool__(self) -> bool:
        return self.failed is None


def is_confusing(
    setting: Setting, psi: MDP, structure: Structure | Predicate | None, solver: Solver = solve
) -> Verdict:
    """ψ ∈ Δ_Φ(φ)."""
    return is_admissible(setting, psi, structure) and _shares_no_policy(setting, psi, solver)


def is_challenging(setting: Setting, psi: MDP, structure: Structure | Predicate | None) -> Verdict:
    """The same set with (ii) replaced by: (Bᵃ_ψ h)(x) > g + h(x) at some suboptimal pair.

    The key lemma, which the paper does not state, says that the two agree for ergodic φ.
    """
    return is_admissible(setting, psi, structure) and _challenged(setting, psi, setting.suboptimal)


def is_confusing_at(setting: Setting, z: Pair, psi: MDP, structure: Structure | Predicate | None) -> Verdict:
    """ψ ∈ Δ_Φ(x, a; φ), the single-pair set of Theorem 2. KL at z may be infinite."""
    phi = setting.model
    if setting.is_optimal(z):
        return Verdict("challenge", f"{phi.names.pair(z)} is optimal already", z)
    others = (other for other in setting.pairs if other != z)
    return _in_structure(setting, psi, structure) and _agrees(phi, psi, others) and _challenged(setting, psi, [z])


def is_admissible(setting: Setting, psi: MDP, structure: Structure | Predicate | None) -> Verdict:
    """All of Δ_Φ(φ) but (ii): ψ ∈ Φ, φ ≪ ψ, and KL = 0 on every optimal pair."""
    optimal = filter(setting.is_optimal, setting.pairs)
    return _in_structure(setting, psi, structure) and _dominates(setting, psi) and _agrees(setting.model, psi, optimal)


def _in_structure(setting: Setting, psi: MDP, structure: Structure | Predicate | None) -> Verdict:
    require_same_pairs(setting.model, psi)
    require_reward_laws(psi, setting.pairs)
    broken = violation(psi, structure)
    return Verdict() if broken is None else Verdict("structure", f"ψ is outside Φ, which requires that {broken}")


def _dominates(setting: Setting, psi: MDP) -> Verdict:
    phi = setting.model
    for z in setting.pairs:
        if not keeps_support(phi[z], psi[z]):
            return Verdict("support", f"φ ≪ ψ fails: at {phi.names.pair(z)}, ψ rules out an outcome of φ", z)
    return Verdict()


def _agrees(phi: MDP, psi: MDP, pairs: Iterable[Pair]) -> Verdict:
    """KL = 0 exactly when the two kernels are equal."""
    for z in pairs:
        if phi[z] != psi[z]:
            return Verdict("agreement", f"KL must be 0 at {phi.names.pair(z)}, but ψ differs from φ there", z)
    return Verdict()


def _shares_no_policy(setting: Setting, psi: MDP, solver: Solver) -> Verdict:
    """Π*(φ) is the product of the sets O(x), so it meets Π*(ψ) iff ψ loses no gain when restricted to them."""
    restricted = solver(psi.restricted(setting.optimal_actions))
    if restricted.gain != solver(psi).gain:
        return Verdict()
    shared = tuple(actions[i] for actions, i in zip(setting.optimal_actions, restricted.policy))
    return Verdict("policies", f"the policy {shared} is optimal in both φ and ψ")


def _challenged(setting: Setting, psi: MDP, pairs: Iterable[Pair]) -> Verdict:
    if any(setting.challenges(z, psi[z]) for z in pairs):
        return Verdict()
    return Verdict("challenge", "under ψ, r + p·h does not pass g + h(x) where it must")
