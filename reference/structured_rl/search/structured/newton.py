"""Minimise Σ η KL over a system in floating point, by Newton steps that Clarabel solves as quadratic programs.

An exponential cone cannot be rescaled, so it cannot resolve a KL of 1e-12. A quadratic model can: the unit of
length here is the size of the step that ψ must take, however small the gap.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from structured_rl.search.structured.lifting import System
from structured_rl.spec.model import Pair

Array: TypeAlias = NDArray[np.float64]

_REACH = 100.0
"""Rows further away than this many units are pulled in, because the solver's tolerances are relative to them."""
_MARGIN = 1e-3
_RATE_RANGE = 1e10
_MAX_STEPS = 40


@dataclass(frozen=True)
class Iterate:
    """A step d, or None if the solver found no feasible one, with a multiplier for each row."""

    step: Array | None
    duals: Array


class FloatSystem:
    def __init__(self, system: System) -> None:
        self.system = system
        rows, size = system.rows, len(system.base)
        self.base = np.array([value.numerator / value.denominator for value in system.base])
        self.support = np.flatnonzero(self.base[: system.probabilities])
        row_of = np.repeat(np.arange(len(rows)), [len(row.terms) for row in rows])
        entries = np.array([k.numerator / k.denominator for row in rows for k in row.terms.values()])
        used = np.array([i for row in rows for i in row.terms], int)
        # A next state's probability moves r + p·h up to H times as much as a reward's, so it is measured more finely.
        self.grain = np.full(size, 1 / max(1.0, float(system.setting.span) / 10))
        self.grain[list(system.values)] = 1
        entries *= self.grain[used]
        self.norms = np.zeros(len(rows))
        np.maximum.at(self.norms, row_of, np.abs(entries))
        self.norms[self.norms == 0] = 1

        # The rows, then base + d ≥ 0, reordered so that the equalities come first.
        equality = np.array([row.equality for row in rows] + [False] * size)
        self.place = np.argsort(np.argsort(~equality, kind="stable"))
        self.equalities = int(equality.sum())
        places = np.concatenate([self.place[row_of], self.place[len(rows) :]])
        columns = np.concatenate([used, np.arange(size)])
        values = np.concatenate([entries / self.norms[row_of], -np.ones(size)])
        self.matrix = sparse.csc_array((values, (places, columns)), shape=(len(equality), size))
        self.room = np.empty(len(equality))
        rooms = np.array([row.room.numerator / row.room.denominator for row in rows])
        self.room[self.place] = np.concatenate([rooms / self.norms, self.base / self.grain])
        self.unit = float(max(np.abs(self.room[: self.equalities]).max(initial=0), -self.room.min())) or 1.0
        # The inequalities that ψ must meet exactly. The rest only define excesses, or involve no variable.
        self._binding = np.zeros(len(equality), bool)
        own = [
            r for r in (0, *(each[-1] for each in system.rows_of.values())) if rows[r].terms and not rows[r].equality
        ]
        self._binding[self.place[[*own, *range(len(rows), len(rows) + system.probabilities)]]] = True
        self._hessian = sparse.eye_array(size, format="csc")

    def inner_point(self) -> Iterate:
        """A short step that meets the inequalities with room to spare, and may leave φ's zeros at 0."""
        size = self.system.probabilities
        margin = np.where(self._binding, _MARGIN * np.clip(np.abs(self.room), self.unit / 100, self.unit), 0)
        positivity = self.place[len(self.norms) :][:size]
        margin[positivity] = _MARGIN * np.minimum(self.room[positivity], self.unit)
        curvature, slope = np.zeros((2, len(self.base)))
        curvature[:size] = 1 / np.maximum(self.base, self.unit * self.grain)[:size]
        slope[:size] = self.base[:size] == 0
        return self._solve(curvature, slope * min(1, 1e3 * self.unit), None, self.room - margin, self.unit)

    def minimise(self, rates: Mapping[Pair, float], start: Array, accuracy: float) -> Iterate:
        """Primal-dual Newton on ψ(y) · price(y) = η p(y), from any start."""
        eta, on = np.zeros(len(self.base)), self.support
        start = np.maximum(start, (1e-6 - 1) * self.base)
        finest = (self.unit * self.grain.min(initial=1)) ** 2
        least = 1 / _RATE_RANGE / max(float(self._divergences(start).sum()), finest)
        for (z, _), variables in self.system.laws.items():
            eta[variables.start : variables.stop] = min(max(rates.get(z, 0.0), least), _RATE_RANGE / finest)
        p, step, best = self.base[on], start, Iterate(None, np.zeros(len(self.norms)))
        price = eta[on] * p / (p + step[on])
        value = max(1.0, float(eta @ self._divergences(step)))
        for _ in range(_MAX_STEPS):
            psi = p + step[on]
            curvature, slope = np.zeros(len(eta)), eta.copy()
            curvature[on] = price / psi
            slope[on] = (eta[on] - price) * step[on] / psi
            if (result := self._solve(curvature, slope, value, self.room, self.scale(step))).step is None:
                break
            best, move = result, (result.step - step)[on]
            new_price = (eta[on] * p - price * move) / psi
            # Each product ψ · price now misses its goal by the product of the two changes.
            miss = np.abs(move * (new_price - price))
            step = result.step.copy()
            step[on] = np.maximum(step[on], psi / 10 - p)
            price = np.maximum(new_price, price / 10)
            before, value = value, max(1.0, float(eta @ self._divergences(step)))
            if np.minimum(miss, miss**2 / (eta[on] * p)).sum() <= accuracy * value and before < 4 * value:
                break
        return best

    def scale(self, step: Array) -> float:
        """The unit of length near a step, which the structure may have made far longer than the gap."""
        return max(self.unit, float(np.abs(step / self.grain)[: self.system.probabilities].max(initial=0)) / 10)

    def share_needed(self, step: Array, inner: Array) -> float:
        """About how much of an inner point must be mixed into a step to cure its rounding errors."""
        excess = (self.matrix @ (step / self.grain) - self.room)[self._binding] + 1e-13 * (unit := self.scale(step))
        spare = (self.room - self.matrix @ (inner / self.grain))[self._binding]
        curable = (excess > 0) & (spare > 1e-9 * unit)
        return float((excess[curable] / (excess[curable] + spare[curable])).max(initial=1e-15 * unit))

    def _divergences(self, step: Array) -> Array:
        """KL by outcome, as p (t − log(1 + t)) with t = d/p, or as d off the support."""
        terms = np.maximum(step, 0)
        terms[self.system.probabilities :] = 0
        t = np.maximum(step[self.support] / self.base[self.support], 1e-15 - 1)
        terms[self.support] = self.base[self.support] * np.where(np.abs(t) < 1e-5, t * t / 2, t - np.log1p(t))
        return terms

    def _solve(self, curvature: Array, slope: Array, value: float | None, room: Array, unit: float) -> Iterate:
        """Minimise ½ Σ curvature · d² + slope · d, of size about `value` or unit². Widen a unit that is too small."""
        while True:
            size = value or unit**2
            far = room > _REACH * unit
            self._hessian.data = curvature * (unit * self.grain) ** 2 / size
            cones = [clarabel.ZeroConeT(self.equalities), clarabel.NonnegativeConeT(len(room) - self.equalities)]
            problem = (
                self._hessian,
                slope * unit * self.grain / size,
                self.matrix,
                np.minimum(room / unit, _REACH),
                cones,
            )
            x, duals, found = _quadratic_program(problem, unit)
            if not far.any() or (found and duals[far].max() <= 1e-8 * max(1, np.abs(duals).max())):
                break
            unit = unit * _REACH if found or unit > 1e-8 else 1e-6
        duals[self.equalities :] = np.maximum(duals[self.equalities :], 0)
        duals = np.nan_to_num(duals[self.place[: len(self.norms)]] * (size / unit) / self.norms)
        return Iterate(x * unit * self.grain if found else None, duals)


def _quadratic_program(problem: tuple[object, ...], unit: float) -> tuple[Array, Array, bool]:
    """Primal, dual, and whether the primal is feasible.

    Much regularisation drowns curvatures that span twenty orders of magnitude, and little fails on redundant rows.
    """
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.equilibrate_enable = False
    settings.max_threads, settings.direct_solve_method = 1, "qdldl"
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    settings.dynamic_regularization_eps = 1e-20
    attempts = []
    for settings.static_regularization_constant in 1e-10, 1e-8, 1e-13:
        answer = clarabel.DefaultSolver(*problem, settings).solve()
        if "Infeasible" in str(answer.status):
            return np.array(answer.x), np.array(answer.z), False
        errors = [answer.r_prim, abs(answer.obj_val - answer.obj_val_dual), answer.r_dual / max(unit, 1e-6) / 10]
        attempts.append((np.nan_to_num(errors, nan=np.inf).max(), answer))
        if attempts[-1][0] < 1e-9:
            break
    error, answer = min(attempts, key=lambda attempt: attempt[0])
    return np.array(answer.x), np.array(answer.z), bool(error < 1e100 and answer.r_prim < 1e-6)
