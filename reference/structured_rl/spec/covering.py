"""Theorem 1: exploration rates η, the constraints Σ η(z) w(z) ≥ 1 on them, and the program P(φ, F).

F_Φ has one such constraint for each confusing ψ, with w = KL_{φ|ψ}. Each simpler set F has finitely many.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.backend import exact_sum
from structured_rl.exact.enclosures import Enclosure, Extended, Operand, Real, extended_total
from structured_rl.exact.functions import round_down
from structured_rl.exact.infinity import Infinity
from structured_rl.exact.linear_programs import BasisSearch, LinearProgram, minimise
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.divergence import divergence
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting

Rates: TypeAlias = Mapping[Pair, Fraction | Infinity]
"""η: a pair is played η(z) log T times. A pair that is left out has the rate 0."""

WEIGHT_BITS = 64
"""The significant bits to which P(φ, F) rounds an irrational weight down, unless it is asked for more."""


def information(eta: Rates, weights: Mapping[Pair, Extended]) -> Extended:
    """Σ η(z) w(z), with ∞ · 0 = 0."""
    return extended_total(eta.get(z, ZERO) * weight for z, weight in weights.items())


def divergences(phi: MDP, psi: MDP) -> dict[Pair, Extended]:
    """The weights of the constraint that ψ puts on F_Φ."""
    return {z: divergence(phi[z], psi[z]) for z in phi.pairs if phi[z] != psi[z]}


def cost(setting: Setting, eta: Rates) -> Extended:
    """Σ η(z) δ(z): the regret per unit of log T."""
    return information(eta, {z: setting.gap(z) for z in eta})


@dataclass(frozen=True)
class Covering:
    """F = {η ≥ 0 : Σ η(z) w(z) ≥ 1 for each row w}. A row leaves out its zeros."""

    rows: Sequence[Mapping[Pair, Real]]

    def contains(self, eta: Rates, level: Operand = 1) -> bool:
        """Whether η / level ∈ F."""
        return all(information(eta, row) >= level for row in self.rows)

    def __contains__(self, eta: Rates) -> bool:
        return self.contains(eta)

    @property
    def is_empty(self) -> bool:
        return not all(self.rows)


@dataclass(frozen=True)
class Allocation:
    """Optimal rates, and the dual solution: one price per row."""

    rates: Mapping[Pair, Fraction]
    prices: tuple[Fraction, ...]

    @property
    def value(self) -> Fraction:
        return exact_sum(self.prices)


def allocate(
    costs: Mapping[Pair, Fraction], covering: Covering, search: BasisSearch | None = None, bits: int = WEIGHT_BITS
) -> Allocation:
    """P(δ, F): the lexicographically least η that minimises Σ η(z) δ(z) over a non-empty F.

    Irrational weights are rounded down, so η is in F. With rational weights the answer is exact.
    """
    column = {z: j for j, z in enumerate(costs)}
    rows = rational_rows(covering, column, bits)
    program = LinearProgram(list(costs.values()), rows, [ONE] * len(rows))
    optimum = minimise(program, search(program) if search else None, lexicographic=True)
    return Allocation(dict(zip(costs, optimum.primal)), optimum.dual)


def rational_rows(covering: Covering, column: Mapping[Pair, int], bits: int = WEIGHT_BITS) -> list[dict[int, Fraction]]:
    """The rows as a linear program takes them, with irrational weights rounded down (ruling 7)."""
    return [
        {column[z]: round_down(w, bits) if isinstance(w, Enclosure) else w for z, w in row.items()}
        for row in covering.rows
    ]
