"""A warm start, or a report of progress, changes no answer."""

from dataclasses import replace
from fractions import Fraction

import structured_rl
from structured_rl.exact.linear_programs import LinearProgram, WarmStart, least_optimum
from structured_rl.search.bases import propose_basis
from structured_rl.search.policies import WarmSolver
from structured_rl.spec import optimality


def test_a_warm_solver_agrees_with_a_cold_one_on_unrelated_models():
    solver = WarmSolver()
    for name in "random:4,3,0", "random:4,3,0", "random:4,2,1", "river-swim:4", "bandit", "two-cluster":
        mdp = structured_rl.load(name)[0]
        assert replace(solver(mdp), policy=()) == replace(optimality.solve(mdp), policy=())


def test_a_warm_start_finds_the_least_optimum_of_each_program():
    search, one = WarmStart(propose_basis), Fraction(1)
    for costs, least in ([1, 2], (1, 0)), ([1, 1], (0, 1)), ([3, 2, 1], (0, 0, 1)), ([5], (1,)):
        program = LinearProgram(list(map(Fraction, costs)), [dict.fromkeys(range(len(costs)), one)], [one])
        assert least_optimum(program, search).primal == least


def test_a_solve_reports_each_round():
    said = []
    mdp = structured_rl.load("river-swim:4")[0]
    assert structured_rl.solve(mdp, progress=said.append) == structured_rl.solve(mdp)
    assert said[:2] == ["solving: exact policy iteration, round 1", "solving: exact policy iteration, round 2"]
