"""The algebra of the weights, for all values. SymPy symbols go through the specification's own functions.

A hypothesis such as b ≥ a is written into the symbols, as b = a + s with a new s ≥ 0.
"""

from types import SimpleNamespace
from typing import cast

import sympy
from sympy import Expr

from structured_rl.spec import relaxations
from structured_rl.spec.setting import Setting
from structured_rl_check.claims.claim import Algebra, Facts

H, c, more, extra = sympy.symbols("H c more extra", nonnegative=True)
s = sympy.Symbol("s", positive=True)
level = sympy.Symbol("level", real=True)
_Z, _TARGET = (0, 0), (1, 0)


def _setting(gap: Expr = None, value: Expr = None) -> Setting:
    """What a weight w(z, z′) reads: δ*(z′), Q_φ(z), and the symbols H and level for the span and g + h(x′)."""
    model = {_Z: SimpleNamespace(value=lambda h: value)}
    parts = SimpleNamespace(model=model, bias=None, span=H, gap={_TARGET: gap}.get, threshold={_TARGET: level}.get)
    return cast(Setting, parts)


def paper_weight(gap: Expr, distance: Expr) -> Expr:
    """Equation (3), where δ*(z′) is the gap and c(z, z′) the distance."""
    return relaxations.paper_weight(_setting(gap=gap), _Z, _TARGET, distance)


def lifted_threshold(distance: Expr) -> Expr:
    return relaxations.lifted_threshold(_setting(), _TARGET, distance)


def sharp_weight(shortfall: Expr, distance: Expr) -> Expr:
    """The sharp weight, where Q_φ(z) lies that far below u."""
    setting = _setting(value=lifted_threshold(distance) - shortfall)
    return relaxations.sharp_weight(setting, _Z, _TARGET, distance)


def at_least(left: Expr, right: Expr, square: Expr = sympy.S.Zero) -> bool:
    """left − right − square is a ratio of polynomials with no negative term, and `square` is visibly not negative."""
    numerator, denominator = sympy.fraction(sympy.cancel(left - right - square))
    return bool(
        square.is_nonnegative and sympy.expand(numerator).is_nonnegative and sympy.expand(denominator).is_positive
    )


def equal(left: Expr, right: Expr) -> bool:
    return bool(sympy.cancel(left - right) == 0)


@Algebra(
    "pinsker-step",
    "4.1",
    "Proof that F_un ⊂ F_Φ",
    "KL(z) is at least the sharp weight 2 (Q_ψ − Q_φ)² / (1 + H²), where Q = (Bᵃh*)(x). At a confusing pair that is "
    "at least 4 times the weight of F_un, so each η ∈ F_un has η KL ≥ 4.",
    "rewards in [0, 1]",
    assumes=(
        "Pinsker's inequality, KL ≥ 2 TV².",
        "Q changes by at most a + Hb, when q and p change by the total variations a and b.",
    ),
)
def pinsker_step() -> Facts:
    a, b = s, more
    remainder = 2 * (a * H - b) ** 2 / (1 + H**2)
    yield (
        "2a² + 2b² is at least the sharp weight of a change of a + Hb",
        at_least(2 * a**2 + 2 * b**2, sharp_weight(a + H * b, 0), remainder),
    )
    yield (
        "for a change of at least δ, the sharp weight is at least 4 times the paper's",
        at_least(sharp_weight(s + more, 0), 4 * paper_weight(s, 0)),
    )


@Algebra(
    "unstructured-algebra",
    "4.1",
    "After Theorem 2",
    "Each suboptimal pair adds 2 (H + 1)² / δ* to P(φ, F_un), and that is at most 2 (H + 1)² / δ_min.",
    "δ* ≥ δ_min > 0",
)
def unstructured_algebra() -> Facts:
    least, gap = s, s + more
    cost = gap / paper_weight(gap, 0)
    yield "the least rate, 1/w, costs δ/w = 2 (H + 1)² / δ", equal(cost, 2 * (H + 1) ** 2 / gap)
    yield "that is at most 2 (H + 1)² / δ_min", at_least(2 * (H + 1) ** 2 / least, cost)


@Algebra(
    "lipschitz-algebra",
    "4.2",
    "Proof of Theorem 3",
    "If ψ is confusing at z′, then Q_ψ(z) > u at every z, and the sharp weight w(z, z′) is at least 4 times that of "
    "equation (3). So each η ∈ F_lip has Σ η KL ≥ 4.",
    "φ and ψ both satisfy (L1)–(L2); Q_ψ(z) > u needs only ψ to",
    assumes=("By (L1)–(L2) and bias-step, Q(z) and Q(z′) differ by at most c + Hc/2.", "The claim pinsker-step."),
)
def lipschitz_algebra() -> Facts:
    change, u = c + H * c / 2 - extra, lifted_threshold(c)
    yield "Q_ψ(z′) > g + h(x′) gives Q_ψ(z) > u", at_least(level - change, u)
    gap = (H + 1) * (s + 2 * c)
    yield (
        "if s = δ(z′)/(H + 1) − 2c is positive, then u − Q_φ(z) ≥ (H + 1) s",
        at_least(u - (level - gap + change), (H + 1) * s),
    )
    yield (
        "the sharp weight is then at least 4 times the paper's",
        at_least(sharp_weight((H + 1) * s + more, c), 4 * paper_weight(gap, c)),
    )
    yield "and where δ(z′)/(H + 1) ≤ 2c, the paper's weight is 0", equal(paper_weight((H + 1) * s, s / 2 + more), 0)


@Algebra(
    "covering-algebra",
    "4.2",
    "Proof of Theorem 3",
    "Take a cell of pairs, and give its suboptimal pair of least gap δ the rate 8 (H + 1)² / δ². That rate alone "
    "meets equation (3) at every suboptimal pair of the cell.",
    "within the cell, c(z, z′) < δ / (4 (H + 1))",
)
def covering_algebra() -> Facts:
    least_gap, other_gap = (H + 1) * (4 * c + s), (H + 1) * (4 * c + s + more)
    rate = 8 * (H + 1) ** 2 / least_gap**2
    yield "η(z) w(z, z′) ≥ 1 for each z′ whose gap is at least δ", at_least(rate * paper_weight(other_gap, c), 1)
