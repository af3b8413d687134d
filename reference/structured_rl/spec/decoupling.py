"""Section 4.1: without structure, the pairs are explored independently (Theorem 2 and Lemma 1).

Φ is given as a collection of models, so that each set can be listed.
"""

from collections.abc import Collection, Mapping
from functools import reduce

from structured_rl.exact.enclosures import Extended
from structured_rl.exact.functions import minimum
from structured_rl.exact.infinity import INFINITY
from structured_rl.spec.covering import Covering
from structured_rl.spec.divergence import divergence
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.optimality import Pi_star
from structured_rl.spec.setting import Setting


def Delta_Phi_at(setting: Setting, z: Pair, Phi: Collection[MDP]) -> list[MDP]:
    """Δ_Φ(x, a; φ) = {ψ ∈ Φ : KL(y, b) = 0 for all (y, b) ≠ (x, a), and (Bᵃ_ψ h*)(x) > g* + h*(x)}."""
    phi = setting.model
    return [
        psi
        for psi in Phi
        if all(divergence(phi[other], psi[other]) == 0 for other in phi.pairs if other != z)
        and setting.challenges(z, psi[z])
    ]


def F_decoupled(setting: Setting, Phi: Collection[MDP]) -> Covering:
    """{η : η(x, a) KL(x, a) ≥ 1 for each a ∉ O(x; φ) and each ψ ∈ Δ_Φ(x, a; φ)}.

    Theorem 2: if Φ holds every MDP and φ is ergodic, this set is F_Φ(φ).
    As in Δ_Φ(φ), only the ψ with φ ≪ ψ count: an infinite KL gives no constraint.
    """
    phi = setting.model
    alternatives = ((z, psi) for z in setting.suboptimal for psi in Delta_Phi_at(setting, z, Phi))
    return Covering.of({z: divergence(phi[z], psi[z])} for z, psi in alternatives)


def Kinf(setting: Setting, z: Pair, Phi: Collection[MDP]) -> Extended:
    """inf {KL(x, a) : ψ ∈ Δ_Φ(x, a; φ)}. An optimal learner plays (x, a) about log T / Kinf times.

    `kinf.kinf` computes it when Φ holds every MDP.
    """
    every = [divergence(setting.model[z], psi[z]) for psi in Delta_Phi_at(setting, z, Phi)]
    finite = [kl for kl in every if kl is not INFINITY]
    return reduce(minimum, finite) if finite else INFINITY


def lemma_1(phi: MDP, U1: Mapping[Pair, Kernel], U2: Mapping[Pair, Kernel]) -> bool:
    """If Π*(φ) ∩ Π*(ψ₀) = ∅, then Π*(φ) ∩ Π*(ψ₁) = ∅ or Π*(φ) ∩ Π*(ψ₂) = ∅.

    Lemma 1 says that this holds when U₁ and U₂ are disjoint sets of suboptimal pairs, here with their new kernels.
    """
    optimal = Pi_star(phi)
    psi0 = phi.changed({**U1, **U2})
    psi1 = phi.changed(U1)
    psi2 = phi.changed(U2)
    if not optimal.isdisjoint(Pi_star(psi0)):
        return True
    return optimal.isdisjoint(Pi_star(psi1)) or optimal.isdisjoint(Pi_star(psi2))
