"""A system in floating point, scaled so that the step that ψ must take has a length of about 1, however small."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy import sparse

from structured_rl.search.conic import Array, ConeProgram
from structured_rl.search.structured.systems import System

_REACH = 100.0
"""Rows further away than this many units are pulled in, because the solver's tolerances are relative to them."""

_RARE = 1e-5
"""An outcome is rare if its probability is below this many units."""

_NEGLIGIBLE = 1e-7
"""A probability below this many squared units is taken for 0. It adds next to nothing to Σ η KL, as η is about one
over the squared unit, and its curvature 1/p would swamp all others. The exact model still keeps it."""


@dataclass(frozen=True)
class FloatSolution:
    """A step d, or None if the solver found no feasible one, with a multiplier for each row of the system."""

    step: Array | None
    duals: Array
    sign_duals: Array
    """The multipliers of base + d ≥ 0."""


class FloatSystem:
    """matrix · (d / scales) ≤ room. Its rows are the system's and then base + d ≥ 0, with the equalities moved first.

    `place` holds the new position of each row. `unit` is how far φ itself is from meeting them all.
    """

    def __init__(self, system: System) -> None:
        self.system = system
        rows, size = system.rows, len(system.base)
        self.base = _floats(system.base)

        # A next state's probability moves r + p·h up to H times as much as a reward's, so it is measured more finely.
        self.scales = np.full(size, 1 / max(1.0, float(system.setting.span) / 10))
        self.scales[list(system.rewards)] = 1
        self.finest_scale = float(self.scales.min(initial=1))

        terms = [row.terms for row in rows]
        row_of = np.repeat(np.arange(len(rows)), [len(each) for each in terms])
        column_of = np.array([i for each in terms for i in each], int)
        entries = _floats(k for each in terms for k in each.values()) * self.scales[column_of]
        self.norms = np.zeros(len(rows))
        np.maximum.at(self.norms, row_of, np.abs(entries))
        self.norms[self.norms == 0] = 1

        is_equality = np.array([row.equality for row in rows] + [False] * size)
        self.equalities = int(is_equality.sum())
        place = np.argsort(np.argsort(~is_equality, kind="stable"))
        self.place, self.place_of_sign = place[: len(rows)], place[len(rows) :]
        values = np.concatenate([entries / self.norms[row_of], -np.ones(size)])
        places = np.concatenate([self.place[row_of], self.place_of_sign])
        columns = np.concatenate([column_of, np.arange(size)])
        self.matrix = sparse.csc_array((values, (places, columns)), shape=(len(place), size))
        self.matrix.sort_indices()  # Clarabel needs this order, which SciPy 1.13.0 does not make.

        self.room = np.zeros(len(place))
        self.room[self.place] = _floats(row.room for row in rows) / self.norms
        self.unit = float(max(np.abs(self.room[: self.equalities]).max(initial=0), -self.room.min())) or 1.0
        self.has_tails = bool(((self.base > 0) & (self.base < _RARE * self.unit))[: system.probabilities].any())
        self.base[self.base < _NEGLIGIBLE * min(1, self.unit) ** 2 * self.scales] = 0
        self.room[self.place_of_sign] = self.base / self.scales
        self.support = np.flatnonzero(self.base[: system.probabilities])
        self.rare = self.support[self.base[self.support] < _RARE * self.unit]

        # The inequalities that the exact model must meet. The rest only define excesses, or involve no variable.
        last_rows = [0, *(own[-1] for own in system.rows_of.values())]
        self.on_model = np.zeros(len(place), bool)
        self.on_model[self.place[[r for r in last_rows if rows[r].terms and not rows[r].equality]]] = True
        self.on_model[self.place_of_sign[: system.probabilities]] = True

    def unit_near(self, step: Array) -> float:
        """The unit of length near a step, which the structure may have made far longer than the gap."""
        longest = np.abs(step / self.scales)[: self.system.probabilities].max(initial=0)
        return max(self.unit, float(longest) / 10)

    def slack(self, step: Array) -> Array:
        """By how much the step meets each inequality that the exact model must meet."""
        return np.asarray(self.room - self.matrix @ (step / self.scales))[self.on_model]

    def solve(
        self, curvature: Array, slope: Array, room: Array, unit: float, value: float | None = None
    ) -> FloatSolution:
        """Minimise ½ Σ curvature · d² + slope · d, whose size is about `value`, or else unit².

        If a row that was pulled in turns out to matter, the unit was too short, and a longer one is tried.
        """
        while True:
            size, lengths = value or unit**2, unit * self.scales
            near_room = np.minimum(room / unit, _REACH)
            program = ConeProgram(slope * lengths / size, self.matrix, near_room, self.equalities)
            x, duals = program.solve_quadratic(curvature * lengths**2 / size, dual_slack=10 * max(unit, 1e-6))
            far = room > _REACH * unit
            if not far.any():
                break
            if x is not None and duals[far].max() <= 1e-8 * max(1, np.abs(duals).max()):
                break
            unit = 1e-6 if x is None and unit <= 1e-8 else unit * _REACH
        duals[self.equalities :] = np.maximum(duals[self.equalities :], 0)
        duals = np.nan_to_num(duals * (size / unit))
        step = None if x is None else x * lengths
        return FloatSolution(step, duals[self.place] / self.norms, duals[self.place_of_sign] / self.scales)


@contextmanager
def within_float_range() -> Iterator[None]:
    """Leave the block quietly at the first number that floats cannot hold."""
    with suppress(OverflowError, ZeroDivisionError, FloatingPointError), np.errstate(all="raise", under="ignore"):
        yield


def _floats(values: Iterable[Fraction | int]) -> Array:
    return np.array([value.numerator / value.denominator for value in values])
