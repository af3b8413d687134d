"""Quadratic and second-order cone programs in floating point, by Clarabel."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array: TypeAlias = NDArray[np.float64]

_TOLERANCE = 1e-11

_ATTEMPTS = (1e-10, False), (1e-10, True), (1e-8, True), (1e-13, True)
"""The regularisation, and whether linear solves are refined. Refinement doubles the time, and is seldom needed. Much
regularisation drowns curvatures that span twenty orders of magnitude, and little fails on redundant rows."""


@dataclass(frozen=True)
class ConeProgram:
    """Minimise slope · x, plus a quadratic term if one is given.

    room − matrix · x is 0 in the first rows, then at least 0, and last in second-order cones of three rows each.
    """

    slope: Array
    matrix: sparse.csc_array
    room: Array
    equalities: int
    cones: int = 0

    def solve(self) -> tuple[Array, Array]:
        """A minimiser and its multipliers, with the solver's own scaling."""
        size = len(self.slope)
        settings = _settings()
        settings.equilibrate_min_scaling = 1e-14
        settings.equilibrate_max_scaling = 1e14
        found = self._run(sparse.csc_array((size, size)), settings)
        if "Infeasible" in str(found.status) or not np.isfinite([*found.x, *found.z]).all():
            raise FloatingPointError(f"the solver ended with {found.status}")
        return np.array(found.x), np.array(found.z)

    def solve_quadratic(self, curvature: Array, dual_slack: float) -> tuple[Array | None, Array]:
        """The same with ½ Σ curvature · x², and no scaling. After None, the multipliers may show that no x is feasible.

        The residual of the multipliers may be `dual_slack` times that of the minimiser.
        """
        size = len(self.slope)
        hessian = sparse.csc_array((curvature, np.arange(size), np.arange(size + 1)), shape=(size, size))
        attempts = []
        for regularisation, refined in _ATTEMPTS:
            found = self._run(hessian, _fine_settings(regularisation, refined))
            if "Infeasible" in str(found.status):
                if refined:
                    return None, np.array(found.z)
                continue
            errors = [found.r_prim, abs(found.obj_val - found.obj_val_dual), found.r_dual / dual_slack]
            error = np.nan_to_num(errors, nan=np.inf).max()
            attempts.append((error, found))
            if error < 100 * _TOLERANCE and (refined or str(found.status) == "Solved"):
                break
        error, best = min(attempts, key=lambda attempt: attempt[0])
        feasible = error < 1e100 and best.r_prim < 1e-6
        return np.array(best.x) if feasible else None, np.array(best.z)

    def _run(self, hessian: sparse.csc_array, settings: clarabel.DefaultSettings) -> Any:
        inequalities = len(self.room) - self.equalities - 3 * self.cones
        kinds = [clarabel.ZeroConeT(self.equalities), clarabel.NonnegativeConeT(inequalities)]
        kinds += [clarabel.SecondOrderConeT(3)] * self.cones
        return clarabel.DefaultSolver(hessian, self.slope, self.matrix, self.room, kinds, settings).solve()


def _settings() -> clarabel.DefaultSettings:
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_threads = 1
    settings.direct_solve_method = "qdldl"
    return settings


def _fine_settings(regularisation: float, refined: bool) -> clarabel.DefaultSettings:
    settings = _settings()
    settings.equilibrate_enable = False
    settings.presolve_enable = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    settings.dynamic_regularization_eps = 1e-20
    settings.static_regularization_constant = regularisation
    settings.iterative_refinement_enable = refined
    settings.max_iter = 200 if refined else 30
    return settings
