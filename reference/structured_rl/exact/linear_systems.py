"""Exact solution of sparse linear systems."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias, TypeVar

from flint import fmpq, fmpq_mat

from structured_rl.exact.backend import to_flint, to_fraction

Unknown = TypeVar("Unknown", bound=Hashable)
Equation: TypeAlias = tuple[Mapping[Unknown, Fraction | int], Fraction | int]
"""Σ coefficient · unknown = constant."""

_SMALL = 8


class SingularSystem(ArithmeticError):
    """The equations do not fix the unknowns."""


def solve_system(equations: Sequence[Equation[Unknown]], unknowns: Collection[Unknown]) -> dict[Unknown, Fraction]:
    """The one solution of a square system. A name that is not among the unknowns stands for 0."""
    rows = [
        {name: value if isinstance(value, int) else to_flint(value) for name, value in row.items()}
        for row, _ in equations
    ]
    solution = solve_sparse(rows, [to_flint(constant) for _, constant in equations], unknowns)
    return {name: to_fraction(solution[name]) for name in unknowns}


def solve_sparse(
    rows: Sequence[Mapping[Unknown, fmpq | int]], constants: Sequence[fmpq], unknowns: Collection[Unknown]
) -> dict[Unknown, fmpq]:
    """Substitute wherever an equation or an unknown stands alone, and solve the remaining core densely."""
    if len(rows) != len(unknowns):
        raise SingularSystem
    first, last = _triangular_parts(rows, set(unknowns)) if len(rows) > _SMALL else ({}, {})
    known: dict[Unknown, fmpq] = {}

    def remainder(index: int) -> fmpq:
        terms = (value * known[name] for name, value in rows[index].items() if name in known) if known else ()
        return constants[index] - sum(terms, fmpq(0))

    for name, index in first.items():
        known[name] = remainder(index) / rows[index][name]
    core = [name for name in unknowns if name not in first and name not in last]
    core_rows = sorted(set(range(len(rows))).difference(first.values(), last.values()))
    known.update(zip(core, _solve_dense([rows[i] for i in core_rows], [remainder(i) for i in core_rows], core)))
    for name, index in reversed(last.items()):
        known[name] = remainder(index) / rows[index][name]
    return known


def _triangular_parts(
    rows: Sequence[Mapping[Unknown, fmpq | int]], unknowns: set[Unknown]
) -> tuple[dict[Unknown, int], dict[Unknown, int]]:
    """Unknowns that one equation gives before the core is solved, and those that one gives after it."""
    if min(map(len, rows)) > len(rows) // 2:
        return {}, {}
    names = {i: {name for name, value in row.items() if name in unknowns and value} for i, row in enumerate(rows)}
    uses: dict[Unknown, set[int]] = {name: set() for name in unknowns}
    for index, row in names.items():
        for name in row:
            uses[name].add(index)
    return {name: index for index, name in _peel(names, uses).items()}, _peel(uses, names)


_Other = TypeVar("_Other", bound=Hashable)


def _peel(left: dict[Unknown, set[_Other]], right: dict[_Other, set[Unknown]]) -> dict[Unknown, _Other]:
    """Match and remove, one after another, the left nodes of a bipartite graph that have a single neighbour."""
    matched: dict[Unknown, _Other] = {}
    lone = [node for node, neighbours in left.items() if len(neighbours) == 1]
    for node in lone:
        if not left[node]:
            raise SingularSystem
        (matched[node],) = left.pop(node)
        for other in right.pop(matched[node]) - {node}:
            left[other].remove(matched[node])
            if len(left[other]) == 1:
                lone.append(other)
    return matched


def _solve_dense(
    rows: Sequence[Mapping[Unknown, fmpq | int]], constants: list[fmpq], unknowns: Sequence[Unknown]
) -> list[fmpq]:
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
    reduced, rank = _matrix([{name: to_flint(value) for name, value in row.items()} for row in rows], unknowns).rref()
    dependent = {}
    for i in range(rank):
        (pivot, _), *free = ((name, value) for j, name in enumerate(unknowns) if (value := reduced[i, j]))
        dependent[pivot] = {name: to_fraction(-value) for name, value in free}
    return dependent
