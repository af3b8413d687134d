"""Section 4: absolute continuity and the KL divergence between two MDPs at a pair."""

from structured_rl.exact.distributions import Distribution, Outcome
from structured_rl.exact.enclosures import Extended, extended_total
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.random_variables import expected_log
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP


def keeps_support(phi: Kernel, psi: Kernel) -> bool:
    """Whatever can happen under φ can happen under ψ, for next states and for rewards."""
    return all(y in psi.p for y in phi.p) and all(value in psi.q for value in phi.q)


def absolutely_continuous(phi: MDP, psi: MDP) -> bool:
    """φ ≪ ψ."""
    return all(keeps_support(phi[z], psi[z]) for z in phi.pairs)


def kl(p: Distribution[Outcome], other: Distribution[Outcome]) -> Extended:
    """Σ p(y) log p(y) − Σ p(y) log other(y). It is exactly 0 when the two are equal."""
    if p == other:
        return ZERO
    if not all(y in other for y in p):
        return INFINITY
    return expected_log(p, p) - expected_log(p, other)


def divergence(phi: Kernel, psi: Kernel) -> Extended:
    """KL_{φ|ψ}(x, a) = KL(p_φ, p_ψ) + KL(q_φ, q_ψ)."""
    return extended_total([kl(phi.p, psi.p), kl(phi.q, psi.q)])
