from fractions import Fraction as F
from itertools import combinations
from random import Random

import pytest
import sympy

from structured_rl.exact.graphs import components
from structured_rl.exact.linear_programs import Infeasible, LinearProgram, Unbounded, minimise
from structured_rl.exact.linear_systems import SingularSystem, echelon_form, solve_system
from structured_rl.search.bases import propose_basis
from tests.helpers.peers import z3_minimum


def degenerate_program(seed, size=4):
    rng = Random(seed)
    columns, covering = rng.randint(1, size), seed % 2
    values = [0, 0, 1, 1, 2] if covering else [-1, 0, 0, 1, 1, 2]
    rows = [{j: F(rng.choice(values)) for j in range(columns)} for _ in range(rng.randint(1, size + 1))]
    return LinearProgram([F(rng.choice(values)) for _ in range(columns)], rows, [F(rng.choice(values)) for _ in rows])


def outcome(program, start=None):
    try:
        optimum = minimise(program, start)
    except (Infeasible, Unbounded) as reason:
        return type(reason).__name__.lower()
    x, y = optimum.primal, optimum.dual
    assert min(x + y) >= 0
    assert all(sum(k * x[j] for j, k in row.items()) >= b for row, b in zip(program.rows, program.bounds))
    assert all(sum(v * row.get(j, 0) for v, row in zip(y, program.rows)) <= c for j, c in enumerate(program.costs))
    assert (
        sum(c * v for c, v in zip(program.costs, x)) == sum(b * v for b, v in zip(program.bounds, y)) == optimum.value
    )
    return optimum.value


def test_200_degenerate_programs_agree_with_z3():
    pytest.importorskip("z3")
    programs = [degenerate_program(seed) for seed in range(200)]
    expected = [z3_minimum(program) for program in programs]
    assert [outcome(program) for program in programs] == expected
    assert {"infeasible", "unbounded"} < set(expected)


@pytest.mark.parametrize("seed", range(30))
def test_any_start_gives_the_same_answer(seed):
    program = degenerate_program(seed)
    starts = list(map(frozenset, combinations(range(len(program.costs) + len(program.rows)), len(program.rows))))
    answers = {outcome(program, start) for start in [*starts, frozenset({99})]}
    assert len(answers) == 1
    if not isinstance(answers.pop(), str):
        primals = [minimise(program, start).primal for start in starts]
        assert {minimise(program, start, lexicographic=True).primal for start in starts} == {min(primals)}


@pytest.mark.parametrize("seed", range(20))
def test_a_proposed_basis_changes_nothing(seed):
    program = degenerate_program(seed, size=16)
    assert outcome(program, propose_basis(program)) == outcome(program)


def test_programs_that_other_solvers_miss():
    rows = [{0: F(1), 1: F(2)}, {1: F(2)}, {0: F(1), 1: F(1)}]
    assert outcome(LinearProgram([F(3), F(1)], rows, [F(2)] * 3)) == 2
    assert outcome(LinearProgram([F(1)], [{0: F(1, 10**10)}], [F(2)])) == 2 * 10**10
    tie = LinearProgram([1 + F(j, 10**12) for j in range(80, 0, -1)], [dict.fromkeys(range(80), F(1))], [F(1)])
    assert outcome(tie, propose_basis(tie)) == 1 + F(1, 10**12)


@pytest.mark.parametrize("seed", range(40))
def test_sparse_systems(seed):
    rng = Random(seed)
    size = rng.choice([3, 12, 20])
    rows = [
        {j: F(rng.randint(-2, 3), 2) for j in {i, *rng.sample(range(size), rng.randint(0, 2))}} for i in range(size)
    ]
    equations = [(row, rng.randint(-5, 5)) for row in rows]
    if sympy.Matrix(size, size, lambda i, j: rows[i].get(j, 0)).to_DM().rank() < size:
        with pytest.raises(SingularSystem):
            solve_system(equations, range(size))
    else:
        x = solve_system(equations, range(size))
        assert all(sum(k * x[j] for j, k in row.items()) == constant for row, constant in equations)


def test_echelon_form():
    rows = [{"a": F(1), "b": F(1), "c": F(-2)}, {"a": F(2), "b": F(2), "c": F(-4)}, {"b": F(2), "c": F(-1)}]
    assert echelon_form(rows, "abc") == {"a": {"c": F(3, 2)}, "b": {"c": F(1, 2)}}


@pytest.mark.parametrize("seed", range(30))
def test_components_are_the_classes_of_mutual_reachability(seed):
    rng = Random(seed)
    graph = {x: rng.sample(range(8), rng.randint(0, 2)) for x in range(8)}
    reach = {x: {x} for x in graph}
    for _ in graph:
        reach = {x: seen.union(*(graph[y] for y in seen)) for x, seen in reach.items()}
    assert sorted(map(sorted, components(graph))) == sorted(
        map(sorted, {frozenset(y for y in reach[x] if x in reach[y]) for x in graph})
    )
