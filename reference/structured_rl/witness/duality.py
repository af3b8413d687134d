"""Weak duality for P(φ, F): feasible rates bound its value from above, and feasible prices from below."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from structured_rl.exact.backend import exact_sum
from structured_rl.exact.enclosures import Real, total
from structured_rl.spec.covering import Covering, cost
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting
from structured_rl.witness.proofs import require


def cost_of_rates(setting: Setting, rates: Mapping[Pair, Fraction]) -> Fraction:
    """An upper bound, once the rates are shown to lie in F."""
    require(set(rates) <= set(setting.suboptimal), "a rate belongs to no suboptimal pair")
    require(all(rate >= 0 for rate in rates.values()), "a rate is negative")
    return cost(setting, rates)


def value_of_prices(setting: Setting, covering: Covering, prices: Sequence[Fraction]) -> Fraction:
    """A lower bound: if Σ_j y_j w_j(z) ≤ δ(z) at each z, then Σ η δ ≥ Σ_j y_j Σ η w_j ≥ Σ_j y_j on F."""
    require(len(prices) == len(covering.rows), "there is not one price for each constraint")
    require(all(price >= 0 for price in prices), "a price is negative")
    for z, charge in charges(covering, prices).items():
        require(charge <= setting.gap(z), f"the prices charge {setting.model.names.pair(z)} more than its gap")
    return exact_sum(prices)


def charges(covering: Covering, prices: Sequence[Fraction]) -> dict[Pair, Real]:
    terms: dict[Pair, list[Real]] = defaultdict(list)
    for row, price in zip(covering.rows, prices):
        for z, weight in row.items():
            terms[z].append(weight * price)
    return {z: total(parts) for z, parts in terms.items()}
