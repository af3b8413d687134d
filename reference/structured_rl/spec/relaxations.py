"""Sections 4.1 and 4.2: the explicit subsets F_un and F_lip of F_Φ, and Theorem 3."""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.enclosures import Extended, Real
from structured_rl.exact.functions import minimum, positive_part, product_of_powers
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.covering import Covering, Minimiser, P
from structured_rl.spec.kinf import KinfSearch, kinf
from structured_rl.spec.lipschitz import Embedding, Lipschitz
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting

Weight: TypeAlias = Callable[[Setting, Pair, Pair, Real], Extended]
"""w(z, z′), from the setting, z, the target z′ and c(z, z′) = L d(x, x′)^α + L′ d(a, a′)^α′."""


def paper_weight(setting: Setting, z: Pair, target: Pair, c: Real) -> Real:
    """Equation (3), divided by 2: w(z, z′) = ½ [δ*(z′)/(H + 1) − 2c]₊²."""
    return positive_part(setting.gap(target) / (setting.span + 1) - 2 * c) ** 2 / 2


def covering_set(setting: Setting, weight: Weight, structure: Lipschitz | None = None) -> Covering:
    """{η : Σ η(z) w(z, z′) ≥ 1 for each suboptimal z′}, where the sum is over the suboptimal z.

    Without structure a pair says nothing about any other, so only z = z′ counts, with c = 0.
    """
    pairs = setting.suboptimal
    if structure is None:
        return Covering.of({z: weight(setting, z, z, ZERO)} for z in pairs)
    return Covering.of({z: weight(setting, z, target, structure.c(z, target)) for z in pairs} for target in pairs)


def F_un(setting: Setting) -> Covering:
    """F_un(φ) = {η : η(x, a) (δ*(x, a)/(H + 1))² ≥ 2 for each a ∉ O(x)}. Section 4.1: F_un(φ) ⊂ F_Φ(φ).

    That is equation (3) with only z = z′, and c = 0.
    """
    return covering_set(setting, paper_weight)


def K_un(setting: Setting, minimise: Minimiser | None = None) -> Real:
    """The value of P(φ, F_un(φ)). The paper gives this name to the bound below, times log T (ruling 5)."""
    return P(setting, F_un(setting), minimise)


def printed_unstructured_bound(setting: Setting) -> Fraction:
    """Section 4.1: K_un ≤ 2 (H + 1)² SA / δ_min."""
    if not setting.suboptimal:
        return ZERO
    S, A = len(setting.model.states), max(setting.model.shape)
    return 2 * (setting.span + 1) ** 2 * S * A / setting.min_gap


def F_lip(setting: Setting, structure: Lipschitz) -> Covering:
    """Theorem 3: F_lip(φ) ⊂ F_Φ(φ), where F_lip(φ) holds the η that meet, at each suboptimal z′,

    (3)  Σ η(z) [δ*(z′)/(H + 1) − 2c(z, z′)]₊² ≥ 2, summed over the suboptimal z.
    """
    return covering_set(setting, paper_weight, structure)


def K_lip(setting: Setting, structure: Lipschitz, minimise: Minimiser | None = None) -> Real:
    """The value of P(φ, F_lip(φ))."""
    return P(setting, F_lip(setting, structure), minimise)


def printed_lipschitz_bound(setting: Setting, structure: Lipschitz) -> Real:
    """Theorem 3: K_Φ ≤ K_lip ≤ 8 (H + 1)³ S_lip A_lip / δ_min²."""
    if not setting.suboptimal:
        return ZERO
    return 8 * (setting.span + 1) ** 3 * S_lip(setting, structure) * A_lip(setting, structure) / setting.min_gap**2


def S_lip(setting: Setting, structure: Lipschitz) -> Real:
    return effective_size(setting, structure.states)


def A_lip(setting: Setting, structure: Lipschitz) -> Real:
    return effective_size(setting, structure.actions)


def effective_size(setting: Setting, space: Embedding) -> Real:
    """min{S, (D√d / (δ_min / (8L(H + 1)))^(1/α) + 1)^d}, for S points in a cube of side D (ruling 14)."""
    d = len(space.points[0])
    D = max(max(axis) - min(axis) for axis in zip(*space.points))
    L, alpha = space.constant, space.exponent
    reciprocal = 8 * L * (setting.span + 1) / setting.min_gap
    # The quotient is (D² d)^(1/2) · reciprocal^(1/α). As one product, a rational result is found exactly.
    quotient = product_of_powers((D**2 * d, Fraction(1, 2)), (reciprocal, 1 / alpha))
    return minimum(Fraction(len(space.points)), (quotient + 1) ** d)


# Not in the paper: two sharper weights for the same kind of set.


def value_spread(H: Fraction, c: Real) -> Real:
    """(1 + H/2) c. By (L1) and (L2), the values (Bᵃh)(x) of two pairs at the distance c differ by no more."""
    return (1 + H / 2) * c


def lifted_threshold(setting: Setting, target: Pair, c: Real) -> Real:
    """u(z, z′) = g + h(x′) − (1 + H/2) c. A ψ ∈ Φ that is confusing at z′ has (Bᵃ_ψ h)(x) > u at z."""
    return setting.threshold(target) - value_spread(setting.span, c)


def sharp_weight(setting: Setting, z: Pair, target: Pair, c: Real) -> Real:
    """2 [u − (Bᵃ_φ h)(x)]₊² / (1 + H²), by Pinsker's inequality and Cauchy–Schwarz."""
    shortfall = lifted_threshold(setting, target, c) - setting.model[z].value(setting.bias)
    return 2 * positive_part(shortfall) ** 2 / (1 + setting.span**2)


def kl_weight(search: KinfSearch, setting: Setting, z: Pair, target: Pair, c: Real) -> Extended:
    """Kinf(z; u). Without structure this is Theorem 2, and the set is F_Φ itself."""
    return kinf(setting.model[z], setting.bias, lifted_threshold(setting, target, c), search)
