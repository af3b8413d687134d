"""A starting basis for an exact linear program, from HiGHS."""

from fractions import Fraction

from structured_rl.exact.linear_programs import Basis, LinearProgram

_WORTH_PROPOSING = 64
"""Up to this many coefficients, exact pivoting takes less time than importing HiGHS."""


def propose_basis(program: LinearProgram) -> Basis | None:
    columns = frozenset(j for row in program.rows for j in row)
    if len(columns) == len(program.rows) and all(len(row) == 1 for row in program.rows):
        return columns
    return _ask_highs(program) if sum(map(len, program.rows)) > _WORTH_PROPOSING else None


def _ask_highs(program: LinearProgram) -> Basis | None:
    import highspy

    size, count = len(program.costs), len(program.rows)
    lp = highspy.HighsLp()
    lp.num_col_, lp.num_row_ = size, count
    lp.col_lower_, lp.col_upper_ = [0.0] * size, [highspy.kHighsInf] * size
    lp.row_upper_ = [highspy.kHighsInf] * count
    lp.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    try:
        lp.col_cost_, lp.row_lower_, lp.a_matrix_.value_ = _scaled(program)
    except (OverflowError, ZeroDivisionError):
        return None
    starts = [0]
    for row in program.rows:
        starts.append(starts[-1] + len(row))
    lp.a_matrix_.start_, lp.a_matrix_.index_ = starts, [j for row in program.rows for j in row]

    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in (
        ("output_flag", False),
        ("threads", 1),
        ("presolve", "off"),
        ("simplex_iteration_limit", 10**5),
    ):
        solver.setOptionValue(option, value)
    for option in "primal_feasibility_tolerance", "dual_feasibility_tolerance":
        solver.setOptionValue(option, 1e-10)
    solver.passModel(lp)
    solver.run()
    basis = solver.getBasis()
    statuses = [*basis.col_status, *basis.row_status] if basis.valid else []
    return frozenset(j for j, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kBasic) or None


def _scaled(program: LinearProgram) -> tuple[list[float], list[float], list[float]]:
    """Costs, bounds and coefficients of order 1. HiGHS treats a tiny coefficient as 0, and scaling keeps the basis."""
    units = [abs(_float(cost)) or 1.0 for cost in program.costs]
    bounds, values = [], []
    for row, bound in zip(program.rows, program.bounds):
        entries = [_float(value) / units[j] for j, value in row.items()]
        largest = max(map(abs, entries), default=0.0) or 1.0
        values += [entry / largest for entry in entries]
        bounds.append(_float(bound) / largest)
    sizes = sorted(abs(bound) for bound in bounds if bound)
    typical = sizes[len(sizes) // 2] if sizes else 1.0
    return [_float(cost) / unit for cost, unit in zip(program.costs, units)], [b / typical for b in bounds], values


def _float(value: Fraction) -> float:
    return value.numerator / value.denominator
