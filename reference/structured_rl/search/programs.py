"""The linear program over rates that a set of cuts leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from structured_rl.exact.backend import exact_sum
from structured_rl.exact.linear_programs import LinearProgram, Optimum, minimise
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.bases import propose_basis, propose_solution
from structured_rl.spec.covering import Allocation, Covering, allocate, cost
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting

Weights = Mapping[Pair, Fraction]


@dataclass(frozen=True)
class RateProgram:
    """Minimise Σ η δ. Beyond the paper η must also be a flow, with Σ η · balance = 0 for each balance."""

    setting: Setting
    balances: Sequence[Weights] = ()

    @cached_property
    def costs(self) -> Weights:
        return self.setting.costs

    def allocate(self, cuts: Sequence[Weights]) -> Allocation:
        """The cheapest rates with Σ η · cut ≥ 1 for each cut."""
        if not self.balances:
            return allocate(self.costs, Covering(cuts), propose_basis)
        optimum = self.optimum(cuts)
        return Allocation(dict(zip(self.costs, optimum.primal)), optimum.dual[: len(cuts)])

    def estimate(self, cuts: Sequence[Weights], accuracy: float) -> Allocation | None:
        """The same in floats, with prices that the costs can pay. None unless floats show it to be this accurate."""
        program = self._program(cuts, [ONE] * len(cuts))
        solution = None if self.balances else propose_solution(program)
        if solution is None:
            return None
        weights = np.zeros((len(cuts), len(self.costs)))
        for i, row in enumerate(program.rows):
            weights[i, list(row)] = [weight.numerator / weight.denominator for weight in row.values()]
        costs = np.array(program.costs, float)
        rates, prices = np.maximum(solution.primal, 0), np.maximum(solution.dual, 0)
        with np.errstate(all="ignore"):
            rates /= (weights @ rates).min()
            prices /= (prices @ weights / costs).max()
            if not costs @ rates < (1 + accuracy) * prices.sum() < np.inf:
                return None
        return Allocation(dict(zip(self.costs, map(Fraction, rates))), tuple(map(Fraction, prices)))

    def optimum(self, cuts: Sequence[Weights]) -> Optimum:
        """Its dual holds the prices of the cuts, then those of the balances.

        The balances add up to 0, so it is enough that none is negative.
        """
        return self._minimise([*cuts, *self.balances], [ONE] * len(cuts) + [ZERO] * len(self.balances))

    def travel(self, rates: Weights) -> Weights:
        """The cheapest further rates that make these a flow."""
        if not self.balances:
            return {}
        excess = [exact_sum([rates.get(z, ZERO) * k for z, k in balance.items()]) for balance in self.balances]
        optimum = self._minimise(self.balances, [-each for each in excess])
        return {z: rate for z, rate in zip(self.costs, optimum.primal) if rate}

    def cost(self, rates: Weights) -> Fraction:
        """Of these rates and their travel."""
        return cost(self.setting, rates) + cost(self.setting, self.travel(rates))

    def _minimise(self, rows: Sequence[Weights], bounds: Sequence[Fraction]) -> Optimum:
        program = self._program(rows, bounds)
        return minimise(program, propose_basis(program))

    def _program(self, rows: Sequence[Weights], bounds: Sequence[Fraction]) -> LinearProgram:
        column = {z: j for j, z in enumerate(self.costs)}
        numbered = [{column[z]: weight for z, weight in row.items()} for row in rows]
        return LinearProgram(list(self.costs.values()), numbered, bounds)
