"""One rate of P(δ, F), bounded over all its optima when δ and the weights W are only bracketed.

Let U be the cost of any feasible rates, and y ≥ 0 any prices. Every optimal η has (δ − Wᵀy)·η ≤ U − Σy. If each entry
of δ − Wᵀy but the j-th is at least 0, that bounds η(j). The basis of the step before proposes both U and y.
"""

from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from structured_rl.exact.linear_programs import Infeasible, LinearProgram, minimise
from structured_rl.exact.rationals import ONE
from structured_rl.search.bases import propose_basis
from structured_rl.search.reuse.brackets import UNIT, Integers
from structured_rl.search.reuse.shortcuts import Range, Unsure

Floats: TypeAlias = NDArray[np.float64]
Ends: TypeAlias = tuple[Integers, Integers]

_WARM_PIVOTS = 12
_NOISE = 1e-11


class WarmProgram:
    def __init__(self) -> None:
        self._basis: Integers | None = None

    def wants(self, costs: Ends, weights: Ends, j: int, plays: int, level: Range) -> bool:
        """Whether plays ≤ η(j) γ_t."""
        rates, prices = self._propose(costs[0], weights[1], j, plays * UNIT / level[0])
        eta, y = _whole(rates), _whole(prices)
        if (covered := min(weights[0].astype(object) @ eta)) <= 0:
            raise Unsure
        slack = costs[1].astype(object) @ eta * UNIT // covered + 1 - sum(y)
        reduced = (costs[0].astype(object) * UNIT - y @ weights[1].astype(object)).tolist()
        own = reduced.pop(j)
        if min(reduced, default=0) >= 0:
            if own > 0 and plays * own > slack * level[1]:
                return False
            if own < 0 and plays * own >= slack * level[0]:
                return True
        raise Unsure

    def _propose(self, costs: Integers, weights: Integers, j: int, boundary: float) -> tuple[Floats, Floats]:
        """Optimal rates, and the prices for a cost of j that is moved half as far as the basis allows."""
        size = len(costs)
        columns, delta = np.hstack((weights / UNIT, -np.eye(size))), np.concatenate((costs / UNIT, np.zeros(size)))
        if (optimum := self._pivot(columns, delta)) is None:
            self._basis = _cold_basis(costs, weights)
            if (optimum := self._pivot(columns, delta)) is None:
                raise Unsure
        basis, inverse, values, reduced = optimum
        rates = np.zeros(2 * size)
        rates[basis] = values
        prices = reduced[size:]
        if j in (listed := basis.tolist()):
            direction = inverse[listed.index(j)] * (1 if rates[j] >= boundary else -1)
            falls = direction @ columns
            falls[basis] = 0
            prices = prices + direction / (2 * max((falls / np.maximum(reduced, _NOISE)).max(), 1 / delta[j]))
        return rates[:size], prices * (1 - 1e-9)

    def _pivot(self, columns: Floats, delta: Floats) -> tuple[Integers, Floats, Floats, Floats] | None:
        """A few steps of the simplex method, dual while a value is negative and then primal."""
        for _ in range(_WARM_PIVOTS):
            if (basis := self._basis) is None:
                break
            try:
                inverse = np.asarray(np.linalg.inv(columns[:, basis]), np.float64)
            except np.linalg.LinAlgError:
                break
            values, reduced = inverse.sum(axis=1), delta - delta[basis] @ inverse @ columns
            reduced[basis] = 0
            if values[leaving := values.argmin()] < -_NOISE:
                rates = -inverse[leaving] @ columns
                rates[basis] = 0
                basis[leaving] = (rates / np.maximum(reduced, _NOISE)).argmax()
            elif reduced[entering := reduced.argmin()] < -_NOISE:
                basis[(inverse @ columns[:, entering] / np.maximum(values, _NOISE)).argmax()] = entering
            else:
                return basis, inverse, values, reduced
        return None


def _cold_basis(costs: Integers, weights: Integers) -> Integers:
    rows = [{j: Fraction(w, UNIT) for j, w in enumerate(row) if w > 1} for row in weights.tolist()]
    program = LinearProgram([Fraction(cost, UNIT) for cost in costs.tolist()], rows, [ONE] * len(rows))
    try:
        return np.array(sorted(propose_basis(program) or minimise(program).basis))
    except Infeasible:
        raise Unsure from None


def _whole(values: Floats) -> NDArray[np.object_]:
    """Python's integers, which cannot overflow."""
    return np.array([int(value * UNIT) if 0 < value < 1e100 else 0 for value in values.tolist()], object)
