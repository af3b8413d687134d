"""Exact solution of sparse linear systems."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias, TypeVar

from flint import fmpq, fmpq_mat

from structured_rl.errors import PastLimit
from structured_rl.exact.backend import to_flint, to_fraction

Unknown = TypeVar("Unknown", bound=Hashable)
Equation: TypeAlias = tuple[Mapping[Unknown, Fraction | int], Fraction | int]
"""Σ coefficient · unknown = constant."""

MAX_COUPLED = 4000
"""The dense core takes about 50 bytes per entry."""
_SMALL = 8
_FILL_IN = 4


class SingularSystem(ArithmeticError):
    """The equations do not fix the unknowns."""


def solve_system(equations: Sequence[Equation[Unknown]], unknowns: Collection[Unknown]) -> dict[Unknown, Fraction]:
    """The one solution of a square system. A name that is not among the unknowns stands for 0."""
    rows = [_in_flint(row) for row, _ in equations]
    solution = solve_sparse(rows, [to_flint(constant) for _, constant in equations], unknowns)
    return {name: to_fraction(solution[name]) for name in unknowns}


def _in_flint(row: Mapping[Unknown, Fraction | int]) -> Mapping[Unknown, fmpq | int]:
    return {name: value if type(value) is int else to_flint(value) for name, value in row.items()}


def solve_sparse(
    rows: Sequence[Mapping[Unknown, fmpq | int]], constants: Sequence[fmpq], unknowns: Collection[Unknown]
) -> dict[Unknown, fmpq]:
    """Eliminate the unknowns that cause almost no fill-in, and solve the remaining core densely."""
    if len(rows) != len(unknowns):
        raise SingularSystem
    if len(rows) <= _SMALL or min(map(len, rows)) > len(rows) // 2:
        return dict(zip(unknowns, _solve_dense(rows, list(constants), list(unknowns))))
    uses: dict[Unknown, set[int]] = {name: set() for name in unknowns}
    core = {i: {name: fmpq(k) for name, k in row.items() if name in uses and k} for i, row in enumerate(rows)}
    constants = list(constants)
    pivots = list(_eliminate(core, constants, uses))
    known = dict(zip(uses, _solve_dense(list(core.values()), [constants[i] for i in core], list(uses))))
    for name, pivot, row, constant in reversed(pivots):
        known[name] = (constant - sum((k * known[other] for other, k in row.items()), fmpq(0))) / pivot
    return known


def _eliminate(
    rows: dict[int, dict[Unknown, fmpq]], constants: list[fmpq], uses: dict[Unknown, set[int]]
) -> Iterator[tuple[Unknown, fmpq, dict[Unknown, fmpq], fmpq]]:
    """Remove cheap pivots from `rows` and `uses`. Yields each unknown, its coefficient and the rest of its equation."""
    for i, row in rows.items():
        for name in row:
            uses[name].add(i)
    pending = dict.fromkeys(rows)
    while pending:
        i, _ = pending.popitem()
        if not (row := rows[i]):
            raise SingularSystem
        name = min(row, key=lambda each: len(uses[each]))
        if (len(row) - 1) * (len(uses[name]) - 1) > _FILL_IN:
            continue
        pivot = rows.pop(i).pop(name)
        for j in uses.pop(name) - {i}:
            factor, pending[j] = rows[j].pop(name) / pivot, None
            constants[j] -= factor * constants[i]
            for other, k in row.items():
                rows[j][other] = rows[j].get(other, 0) - factor * k
                uses[other].add(j)
                if not rows[j][other]:
                    del rows[j][other]
                    uses[other].remove(j)
        for other in row:
            uses[other].remove(i)
            pending.update(dict.fromkeys(uses[other] if len(uses[other]) <= 2 else ()))
        yield name, pivot, row, constants[i]


def _solve_dense(
    rows: Sequence[Mapping[Unknown, fmpq | int]], constants: list[fmpq], unknowns: Sequence[Unknown]
) -> list[fmpq]:
    if len(rows) > MAX_COUPLED:
        raise PastLimit(f"this needs {len(rows):,} coupled equations, and exact solving is limited to {MAX_COUPLED:,}")
    try:
        return list(_matrix(rows, unknowns).solve(fmpq_mat(len(rows), 1, constants)).entries()) if rows else []
    except ZeroDivisionError:
        raise SingularSystem from None


def _matrix(rows: Sequence[Mapping[Unknown, fmpq | int]], unknowns: Sequence[Unknown]) -> fmpq_mat:
    matrix = fmpq_mat(len(rows), len(unknowns))
    column = {name: j for j, name in enumerate(unknowns)}
    for i, row in enumerate(rows):
        for name, value in row.items():
            if name in column:
                matrix[i, column[name]] = value
    return matrix


def echelon_form(
    rows: Sequence[Mapping[Unknown, Fraction]], unknowns: Sequence[Unknown]
) -> dict[Unknown, dict[Unknown, Fraction]]:
    """Solve Σ coefficient · unknown = 0 for the earliest unknowns, each as a combination of the free later ones."""
    reduced, rank = _matrix([_in_flint(row) for row in rows], unknowns).rref()
    dependent = {}
    for i in range(rank):
        (pivot, _), *free = ((name, value) for j, name in enumerate(unknowns) if (value := reduced[i, j]))
        dependent[pivot] = {name: to_fraction(-value) for name, value in free}
    return dependent
