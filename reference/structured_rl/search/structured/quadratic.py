"""Convex quadratic programs in floating point, by Clarabel."""

from dataclasses import dataclass
from typing import TypeAlias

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
class QuadraticProgram:
    """Minimise ½ Σ curvature · x² + slope · x, subject to matrix · x ≤ room. The first rows are equalities."""

    curvature: Array
    slope: Array
    matrix: sparse.csc_array
    room: Array
    equalities: int


def solve(program: QuadraticProgram, dual_slack: float) -> tuple[Array | None, Array]:
    """A minimiser and its multipliers, or None and the multipliers that may show that no point is feasible.

    The residual of the multipliers may be `dual_slack` times that of the minimiser.
    """
    size = len(program.slope)
    hessian = sparse.csc_array((program.curvature, np.arange(size), np.arange(size + 1)), shape=(size, size))
    cones = [clarabel.ZeroConeT(program.equalities), clarabel.NonnegativeConeT(len(program.room) - program.equalities)]
    attempts = []
    for regularisation, refined in _ATTEMPTS:
        settings = _settings(regularisation, refined)
        found = clarabel.DefaultSolver(hessian, program.slope, program.matrix, program.room, cones, settings).solve()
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


def _settings(regularisation: float, refined: bool) -> clarabel.DefaultSettings:
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.equilibrate_enable = False
    settings.presolve_enable = False
    settings.max_threads = 1
    settings.direct_solve_method = "qdldl"
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    settings.dynamic_regularization_eps = 1e-20
    settings.static_regularization_constant = regularisation
    settings.iterative_refinement_enable = refined
    settings.max_iter = 200 if refined else 30
    return settings
