from fractions import Fraction as F
from itertools import combinations
from random import Random

import pytest

from structured_rl.exact.linear_programs import Infeasible, LinearProgram, Unbounded, minimise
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
