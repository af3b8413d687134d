"""The algebra inside the proofs of Theorems 2 and 3, for all values and any number of states.

SymPy checks each step. That the steps chain into the theorem is argued in words, and the sampled claims test it.
"""

from sympy import Expr, MatrixSymbol, Symbol, log, sqrt

from structured_rl_check.claims.algebra import at_least, equal, nonnegative, positive, real
from structured_rl_check.claims.claim import Proved, Steps

H, c = nonnegative("H c")


def paper_weight(gap: Expr, distance: Expr, span: Expr = H) -> Expr:
    """The weight of equation (3), where its bracket is not negative."""
    return (gap / (span + 1) - 2 * distance) ** 2 / 2


def sharp_weight(shortfall: Expr, span: Expr = H) -> Expr:
    return 2 * shortfall**2 / (1 + span**2)


@Proved(
    "gain-identity",
    "4.1",
    "Proof of Theorem 2",
    "A policy's gain under ψ exceeds g by Σ μ(x) [(B^f(x)_ψ h)(x) − g − h(x)], for any g and h. "
    "This gives the key lemma and the gain-gap identity.",
    "μ is a stationary distribution of the policy's chain P under ψ, whose rewards are r",
    assumes=("The gain of a recurrent class is μ·r.",),
)
def gain_identity() -> Steps:
    size, g = Symbol("S", integer=True, positive=True), Symbol("g")
    mu, P = MatrixSymbol("mu", 1, size), MatrixSymbol("P", size, size)
    r, h, ones = (MatrixSymbol(name, size, 1) for name in ("r", "h", "ones"))
    advantage = mu * (r + P * h - g * ones - h)
    remainder = advantage - (mu * r - g * mu * ones) - (mu * P - mu) * h
    yield "μ·(r + Ph − g − h) = μ·r − g μ·1 + (μP − μ)·h", bool(remainder.expand().doit().is_ZeroMatrix)
    q, changed, level = real("Q_phi Q_psi level")
    yield "Q_ψ − (g + h(x)) = (Q_ψ − Q_φ) − δ", equal(changed - level, changed - q - (level - q))


@Proved(
    "bias-step",
    "4.1",
    "Proofs of Theorems 2 and 3",
    "|(p − p′)·h| ≤ H ‖p − p′‖₁ / 2.",
    "p and p′ are distributions, and 0 ≤ h ≤ H",
)
def bias_step() -> Steps:
    size, below, above = nonnegative("size below above")
    h, half = below, (below + above) / 2
    yield "where d = p(y) − p′(y) ≥ 0, d (h(y) − H/2) ≤ |d| H/2", at_least(size * half, size * (h - half))
    yield "where d ≤ 0, the same", at_least(size * half, -size * (h - half))
    (d,) = real("d")
    yield "d h(y) = d (h(y) − H/2) + d H/2, and the d sum to 0", equal(d * h, d * (h - half) + d * half)


@Proved(
    "pinsker-step",
    "4.1",
    "Proof that F_un ⊂ F_Φ",
    "KL(z) ≥ 2 (Q_ψ − Q_φ)² / (1 + H²), where Q = (Bᵃh*)(x). So a confusing pair has KL > 2 (δ*/(H + 1))², "
    "and each η ∈ F_un has η KL > 4.",
    "rewards in [0, 1]",
    assumes=("Pinsker's inequality, KL ≥ 2 TV².", "Means on [0, 1] differ by at most the total variation TV."),
)
def pinsker_step() -> Steps:
    a, b, more, extra = nonnegative("a b more extra")
    (gap,) = positive("delta")
    yield (
        "for total variations a of q and b of p, 2a² + 2b² ≥ 2 (a + Hb)² / (1 + H²)",
        at_least(2 * a**2 + 2 * b**2, sharp_weight(a + H * b), sharp_weight(a * H - b)),
    )
    yield "a + Hb ≥ δ gives KL ≥ 4 · ½ (δ/(H + 1))²", at_least(sharp_weight(gap + more), 4 * paper_weight(gap, 0))
    rate = (2 + extra) * ((H + 1) / gap) ** 2
    yield "η (δ/(H + 1))² ≥ 2 then gives η KL ≥ 4", at_least(rate * sharp_weight(gap + more), 4)


@Proved(
    "kinf-duality",
    "4.1",
    "Theorem 2",
    "Any ψ with Q_ψ(z) ≥ u has KL(z) ≥ λu + 2 − ν₁ − ν₂ + Σ q(v) log(ν₁ − λv) + Σ p(y) log(ν₂ − λh(y)).",
    "λ ≥ 0, ν₁ ≥ λ, ν₂ ≥ λ max h",
    assumes=("log t ≤ t − 1.",),
)
def kinf_duality() -> Steps:
    p, other, price = positive("p other s")
    t = price * other / p
    yield (
        "p log(p/p′) = p log s + p − s p′ + p (t − 1 − log t), for t = s p′/p",
        equal(p * log(p / other), p * log(price) + p - price * other + p * (t - 1 - log(t))),
    )
    lam, excess = nonnegative("lambda excess")
    nu1, nu2, mean, u = real("nu1 nu2 r u")
    spent = (nu1 - lam * mean) + (nu2 - lam * (u + excess - mean))
    yield "over both laws, Σ (p − s p′) ≥ λu + 2 − ν₁ − ν₂", at_least(2 - spent, lam * u + 2 - nu1 - nu2)


@Proved(
    "unstructured-algebra",
    "4.1",
    "After Theorem 2",
    "Each suboptimal pair adds at least 2 (H + 1)² / δ* to P(φ, F_un), and that is at most 2 (H + 1)² / δ_min.",
    "δ* ≥ δ_min > 0",
)
def unstructured_algebra() -> Steps:
    (least,), (more, extra) = positive("delta_min"), nonnegative("more extra")
    gap = least + more
    yield (
        "η ≥ 1/w costs η δ ≥ 2 (H + 1)² / δ",
        at_least((1 / paper_weight(gap, 0) + extra) * gap, 2 * (H + 1) ** 2 / gap),
    )
    yield "that is at most 2 (H + 1)² / δ_min", at_least(2 * (H + 1) ** 2 / least, gap / paper_weight(gap, 0))


@Proved(
    "lipschitz-algebra",
    "4.2",
    "Proof of Theorem 3",
    "If ψ is confusing at z′, then KL(z) ≥ sharp w(z, z′) ≥ 4 · ½ [δ*(z′)/(H + 1) − 2c]₊² at every z. "
    "So each η ∈ F_lip has Σ η KL ≥ 4.",
    "φ and ψ both satisfy (L1)–(L2); the first inequality needs only ψ to",
    assumes=("The claims bias-step and pinsker-step.",),
)
def lipschitz_algebra() -> Steps:
    s1, s2, lead, bracket, more = nonnegative("s1 s2 lead bracket more")
    (level,) = real("level")
    change, u = (c - s1) + H * (c - s2) / 2, level - (1 + H / 2) * c
    yield (
        "by (L1)–(L2), Q_ψ(z′) > g + h(x′) gives Q_ψ(z) > u = g + h(x′) − (1 + H/2) c",
        at_least(level + lead - change, u),
    )
    gap = (H + 1) * (bracket + 2 * c)
    yield (
        "by (L1)–(L2), u − Q_φ(z) ≥ (H + 1) (δ(z′)/(H + 1) − 2c)",
        at_least(u - (level - gap + change), (H + 1) * bracket),
    )
    yield (
        "where that bracket is positive, the sharp weight is at least 4 times the paper's",
        at_least(sharp_weight((H + 1) * bracket + more), 4 * paper_weight(gap, c)),
    )


@Proved(
    "covering-algebra",
    "4.2",
    "Proof of Theorem 3",
    "Cut the cubes into S_lip A_lip cells, and give the suboptimal pair of least gap δ in each cell the rate "
    "8 (H + 1)² / δ². That η is in F_lip, and each cell costs at most 8 (H + 1)² / δ_min ≤ 8 (H + 1)³ / δ_min².",
    "rewards in [0, 1], L, L′, α, α′ > 0",
    assumes=("A cube of side D in d dimensions is covered by (D/s + 1)^d cubes of side s, each of diameter s√d.",),
)
def covering_algebra() -> Steps:
    least, L, alpha, d, D, above = positive("delta_min L alpha d D H_plus_1")
    radius = (least / (8 * L * above)) ** (1 / alpha)
    side = radius / sqrt(d)
    yield "cells of side s = (δ_min/(8L(H + 1)))^(1/α)/√d give the printed count", equal(D / side, D * sqrt(d) / radius)
    yield "within one, L d(x, x′)^α ≤ δ_min / (8 (H + 1))", equal(L * (side * sqrt(d)) ** alpha, least / (8 * above))
    more, further, nearer, spare, fall = nonnegative("more further nearer spare fall")
    gap, distance = least + more, least / (4 * (H + 1)) - nearer
    bracket, rate = (gap + further) / (H + 1) - 2 * distance, 8 * (H + 1) ** 2 / gap**2
    yield "so the bracket of (3) is at least δ / (2 (H + 1)) there", at_least(bracket, gap / (2 * (H + 1)))
    yield "and the rate meets (3)", at_least(rate * paper_weight(gap + further, distance), 1)
    yield "a cell costs at most 8 (H + 1)² / δ_min", at_least(8 * (H + 1) ** 2 / least, rate * gap)
    yield "δ = (B*h)(x) − (Bᵃh)(x) ≤ H + 1", at_least(H + 1, (1 - spare + H - fall) - (more + further))
    cost = 8 * (least + spare) ** 2 / least
    yield "so that is at most the printed 8 (H + 1)³ / δ_min²", at_least(cost * (least + spare) / least, cost)
