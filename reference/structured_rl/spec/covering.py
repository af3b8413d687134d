"""Section 4: the exploration rates η, the set F_Φ(φ), the program P(φ, F) and Theorem 1.

A learner is uniformly good if its regret R_T(x) is o(T^α), for each ergodic model of Φ, each state x and each α > 0.
For a φ that is not ergodic, which is beyond the paper, the communicating models of Φ take their place.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TypeAlias, overload

from structured_rl.exact.backend import exact_sum
from structured_rl.exact.enclosures import Enclosure, Extended, Operand, Real, extended_total, squeeze
from structured_rl.exact.functions import round_down
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.linear_programs import BasisSearch, LinearProgram, least_optimum
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.confusing import Delta_Phi
from structured_rl.spec.divergence import divergence
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting

Rates: TypeAlias = Mapping[Pair, Fraction | Infinity]
"""η: a pair is played η(z) log T times. A pair that is left out has the rate 0."""


def information(eta: Rates, weights: Mapping[Pair, Extended]) -> Extended:
    """Σ η(z) w(z), with ∞ · 0 = 0."""
    return extended_total([eta.get(z, ZERO) * weight for z, weight in weights.items()])


@overload
def cost(setting: Setting, eta: Mapping[Pair, Fraction]) -> Fraction: ...
@overload
def cost(setting: Setting, eta: Rates) -> Extended: ...
def cost(setting: Setting, eta: Rates) -> Extended:
    """Σ η(z) δ*(z): the regret per unit of log T."""
    return information(eta, {z: setting.gap(z) for z in eta})


def divergences(phi: MDP, psi: MDP) -> dict[Pair, Extended]:
    """KL_{φ|ψ}(z), wherever it is not 0."""
    return {z: divergence(phi[z], psi[z]) for z in phi.pairs if phi[z] != psi[z]}


@dataclass(frozen=True)
class Covering:
    """F = {η ≥ 0 : Σ η(z) w(z) ≥ 1 for each row w}. Each set F of the paper has this form."""

    rows: Sequence[Mapping[Pair, Real]]

    @staticmethod
    def of(constraints: Iterable[Mapping[Pair, Extended]]) -> "Covering":
        return Covering([row for row in map(constraint, constraints) if row is not None])

    def contains(self, eta: Rates, level: Operand = 1) -> bool:
        """Whether η / level ∈ F."""
        return all(information(eta, row) >= level for row in self.rows)

    def __contains__(self, eta: Rates) -> bool:
        return self.contains(eta)

    @property
    def is_empty(self) -> bool:
        return not all(self.rows)


def constraint(weights: Mapping[Pair, Extended]) -> dict[Pair, Real] | None:
    """A row, without its zeros. None if a weight is ∞, since any trace of exploring then meets it."""
    row = {}
    for z, weight in weights.items():
        if weight is INFINITY:
            return None
        if weight:
            row[z] = weight
    return row


def F_Phi(setting: Setting, Phi: Collection[MDP]) -> Covering:
    """F_Φ(φ) = {η : Σ η(z) KL_{φ|ψ}(z) ≥ 1 for every ψ ∈ Δ_Φ(φ)}, for a Φ that is given as a collection of models."""
    return Covering.of(divergences(setting.model, psi) for psi in Delta_Phi(setting, Phi))


Minimiser: TypeAlias = Callable[[Setting, Covering], Real]
"""A way to find the least cost in F. The commands pass one that checks a proof, once for each end of their interval."""


def P(setting: Setting, F: Covering, minimise: Minimiser | None = None) -> Real:
    """The value of P(φ, F): the infimum of `cost` over η ∈ F."""
    return (minimise or least_cost)(setting, F)


def K_Phi(setting: Setting, Phi: Collection[MDP]) -> Real:
    """Theorem 1. If φ ∈ Φ is ergodic, then for every uniformly good learner and every state x,

    (1)  lim inf R_T(x) / log T ≥ K_Φ(φ), where K_Φ(φ) is the value of
    (2)  inf Σ η(x, a) δ*(x, a; φ) over η ∈ F_Φ(φ).
    """
    return P(setting, F_Phi(setting, Phi))


# How P(φ, F) is solved: as an exact linear program, with irrational weights rounded down (ruling 7).

WEIGHT_BITS = 64


@dataclass(frozen=True)
class Allocation:
    """Optimal rates, and the dual solution: one price per row."""

    rates: Mapping[Pair, Fraction]
    prices: tuple[Fraction, ...]

    @property
    def value(self) -> Fraction:
        return exact_sum(self.prices)


def least_cost(setting: Setting, F: Covering) -> Real:
    if any(isinstance(weight, Enclosure) for row in F.rows for weight in row.values()):
        return squeeze(partial(_bracket, setting.costs, F))
    return allocate(setting.costs, F).value


def allocate(
    costs: Mapping[Pair, Fraction], covering: Covering, search: BasisSearch | None = None, bits: int = WEIGHT_BITS
) -> Allocation:
    """P(δ, F): the lexicographically least η that minimises Σ η(z) δ(z) over a non-empty F. Rounding keeps it in F."""
    column = {z: j for j, z in enumerate(costs)}
    rows = rational_rows(covering, column, bits)
    program = LinearProgram(list(costs.values()), rows, [ONE] * len(rows))
    optimum = least_optimum(program, search)
    return Allocation(dict(zip(costs, optimum.primal)), optimum.dual)


def rational_rows(covering: Covering, column: Mapping[Pair, int], bits: int = WEIGHT_BITS) -> list[dict[int, Fraction]]:
    """The rows as a linear program takes them, with each irrational weight cut to this many significant bits."""
    return [
        {column[z]: round_down(w, bits) if isinstance(w, Enclosure) else w for z, w in row.items()}
        for row in covering.rows
    ]


def _bracket(costs: Mapping[Pair, Fraction], F: Covering, bits: int) -> tuple[Fraction, Fraction]:
    """Rounding takes less than a share 2^(1 − bits) from each weight, so no more can be taken from the value."""
    upper = allocate(costs, F, bits=bits).value
    return upper * (1 - Fraction(2, 2**bits)), upper
