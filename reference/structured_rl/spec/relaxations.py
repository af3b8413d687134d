"""Theorems 2 and 3: subsets of F_Φ with one constraint Σ_z η(z) w(z, z′) ≥ 1 for each suboptimal z′.

Only the weight w differs between them. Without structure c is ∞ off the diagonal, so only w(z′, z′) remains.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.enclosures import Extended, Real
from structured_rl.exact.functions import minimum, positive_part, product_of_powers
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.covering import Covering
from structured_rl.spec.kinf import KinfSearch, kinf
from structured_rl.spec.lipschitz import Embedding, Lipschitz
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting

Weight: TypeAlias = Callable[[Setting, Pair, Pair, Real], Extended]
"""w(z, z′), from the setting, z, z′ and c(z, z′)."""


def covering_set(setting: Setting, weight: Weight, structure: Lipschitz | None = None) -> Covering:
    """A row with an infinite weight is dropped: no model is confusing at its z′."""
    rows = (covering_row(setting, weight, structure, target) for target in setting.suboptimal)
    return Covering([row for row in rows if row is not None])


def covering_row(
    setting: Setting, weight: Weight, structure: Lipschitz | None, target: Pair
) -> dict[Pair, Real] | None:
    near = {target: ZERO} if structure is None else {z: structure.c(z, target) for z in setting.suboptimal}
    row = {}
    for z, c in near.items():
        if (w := weight(setting, z, target, c)) is INFINITY:
            return None
        if w:
            row[z] = w
    return row


def paper_weight(setting: Setting, z: Pair, target: Pair, c: Real) -> Real:
    """Equation (3): ½ [δ(z′)/(H + 1) − 2c]₊². It gives F_lip, and without structure F_un."""
    return positive_part(setting.gap(target) / (setting.span + 1) - 2 * c) ** 2 / 2


def lifted_threshold(setting: Setting, target: Pair, c: Real) -> Real:
    """u(z, z′) = g + h(x′) − (1 + H/2) c. A ψ ∈ Φ that is confusing at z′ has (Bᵃ_ψ h)(x) > u at z."""
    return setting.threshold(target) - (1 + setting.span / 2) * c


def sharp_weight(setting: Setting, z: Pair, target: Pair, c: Real) -> Real:
    """Not in the paper: 2 [u − (Bᵃ_φ h)(x)]₊² / (1 + H²), by Pinsker's inequality and Cauchy–Schwarz."""
    shortfall = lifted_threshold(setting, target, c) - setting.model[z].value(setting.bias)
    return 2 * positive_part(shortfall) ** 2 / (1 + setting.span**2)


def kl_weight(search: KinfSearch, setting: Setting, z: Pair, target: Pair, c: Real) -> Extended:
    """Kinf(z; u). Without structure this is Theorem 2, and the set is F_Φ itself."""
    return kinf(setting.model[z], setting.bias, lifted_threshold(setting, target, c), search)


def printed_unstructured_bound(setting: Setting) -> Fraction:
    """K_un ≤ 2 (H + 1)² SA / δ_min."""
    if not setting.suboptimal:
        return ZERO
    return 2 * (setting.span + 1) ** 2 * len(setting.model.states) * max(setting.model.shape) / _min_gap(setting)


def printed_lipschitz_bound(setting: Setting, structure: Lipschitz) -> Real:
    """Theorem 3: K_lip ≤ 8 (H + 1)³ S_lip A_lip / δ_min²."""
    if not setting.suboptimal:
        return ZERO
    cells = effective_size(setting, structure.states) * effective_size(setting, structure.actions)
    return 8 * (setting.span + 1) ** 3 * cells / _min_gap(setting) ** 2


def effective_size(setting: Setting, space: Embedding) -> Real:
    """S_lip = min{S, (D√d / (δ_min / (8L(H + 1)))^(1/α) + 1)^d}, or A_lip. The points fit a cube of side D."""
    d = len(space.points[0])
    side = max(max(axis) - min(axis) for axis in zip(*space.points))
    fineness = 8 * space.constant * (setting.span + 1) / _min_gap(setting)
    across = product_of_powers((side**2 * d, Fraction(1, 2)), (fineness, 1 / space.exponent))
    return minimum(Fraction(len(space.points)), (across + 1) ** d)


def _min_gap(setting: Setting) -> Fraction:
    return min(map(setting.gap, setting.suboptimal))
