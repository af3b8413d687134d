"""From HiGHS: a starting basis for an exact linear program, or a solution in floats."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from structured_rl.exact.linear_programs import Basis, LinearProgram

_WORTH_PROPOSING = 64
"""Up to this many coefficients, exact pivoting takes less time than importing HiGHS."""

_OPTIONS: dict[str, bool | int | float | str] = {
    "output_flag": False,
    "threads": 1,
    "presolve": "off",
    "simplex_iteration_limit": 10**5,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}


@dataclass(frozen=True)
class FloatOptimum:
    basis: Basis
    primal: list[float]
    dual: list[float]


def propose_basis(program: LinearProgram) -> Basis | None:
    """A basis that is probably optimal. With None, the exact simplex method starts from its own."""
    columns = frozenset(j for row in program.rows for j in row)
    if len(columns) == len(program.rows) and all(len(row) == 1 for row in program.rows):
        return columns
    solution = propose_solution(program)
    return solution.basis if solution else None


def propose_solution(program: LinearProgram) -> FloatOptimum | None:
    """Probably optimal to about nine digits. None if the program is small, or HiGHS fails."""
    if sum(map(len, program.rows)) <= _WORTH_PROPOSING:
        return None
    # The first solve in a thread fixes HiGHS's number of threads there, and a solve that asks for another fails.
    # In a thread of its own, ours neither depends on the user's solves nor disturbs them.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(_ask_highs, program).result()


def _ask_highs(program: LinearProgram) -> FloatOptimum | None:
    import highspy

    size, count = len(program.costs), len(program.rows)
    lp = highspy.HighsLp()
    lp.num_col_ = size
    lp.num_row_ = count
    lp.col_lower_ = [0.0] * size
    lp.col_upper_ = [highspy.kHighsInf] * size
    lp.row_upper_ = [highspy.kHighsInf] * count
    try:
        lp.col_cost_, lp.row_lower_, lp.a_matrix_.value_, primal_units, dual_units = _scaled(program)
    except (OverflowError, ZeroDivisionError):
        return None
    lp.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    lp.a_matrix_.start_ = [0, *accumulate(map(len, program.rows))]
    lp.a_matrix_.index_ = [j for row in program.rows for j in row]

    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in _OPTIONS.items():
        solver.setOptionValue(option, value)
    if solver.passModel(lp) == highspy.HighsStatus.kError or solver.run() == highspy.HighsStatus.kError:
        return None
    basis = solver.getBasis()
    if not basis.valid:
        return None
    statuses = [*basis.col_status, *basis.row_status]
    solution = solver.getSolution()
    return FloatOptimum(
        frozenset(j for j, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kBasic),
        [x * unit for x, unit in zip(solution.col_value, primal_units)],
        [y * unit for y, unit in zip(solution.row_dual, dual_units)],
    )


def _scaled(program: LinearProgram) -> tuple[list[float], ...]:
    """Costs, bounds and coefficients of order 1, and the units of their primal and dual solutions.

    HiGHS treats a tiny coefficient as 0, and scaling keeps the basis.
    """
    units = [abs(_float(cost)) or 1.0 for cost in program.costs]
    bounds, values, dual_units = [], [], []
    for row, bound in zip(program.rows, program.bounds):
        entries = [_float(value) / units[j] for j, value in row.items()]
        largest = max(map(abs, entries), default=0.0) or 1.0
        values += [entry / largest for entry in entries]
        bounds.append(_float(bound) / largest)
        dual_units.append(1 / largest)
    sizes = sorted(abs(bound) for bound in bounds if bound)
    typical = sizes[len(sizes) // 2] if sizes else 1.0
    costs = [_float(cost) / unit for cost, unit in zip(program.costs, units)]
    return costs, [bound / typical for bound in bounds], values, [typical / unit for unit in units], dual_units


def _float(value: Fraction) -> float:
    return value.numerator / value.denominator
