"""Other programs that compute the same exact answers."""

import runpy
from fractions import Fraction
from pathlib import Path

from flint import fmpq, fmpq_mat

EXAMPLES = Path(__file__).parents[2] / "examples"


def storm_gain(transitions, rewards):
    return runpy.run_path(str(EXAMPLES / "adapters" / "storm.py"))["gain"](transitions, rewards)


def z3_minimum(program):
    """The value of a LinearProgram, or "infeasible" or "unbounded"."""
    import z3

    optimiser, x = z3.Optimize(), [z3.Real(f"x{j}") for j in range(len(program.costs))]
    optimiser.add(*(value >= 0 for value in x))
    for row, bound in zip(program.rows, program.bounds):
        optimiser.add(
            z3.Sum([z3.RealVal(0), *(z3.RealVal(str(k)) * x[j] for j, k in row.items())]) >= z3.RealVal(str(bound))
        )
    objective = optimiser.minimize(z3.Sum([z3.RealVal(str(cost)) * value for cost, value in zip(program.costs, x)]))
    if optimiser.check() == z3.unsat:
        return "infeasible"
    infinite, value, _ = objective.lower_values()
    return "unbounded" if str(infinite) != "0" else Fraction(value.as_string())


def plain_policy_iteration(transitions, rewards):
    """Howard's iteration on FLINT's rationals, from the greedy policy. It assumes a valid unichain model."""

    def exact(value):
        return fmpq(value.numerator, value.denominator)

    states = len(rewards)
    rows = [
        [[(y, exact(p)) for y, p in (row.items() if isinstance(row, dict) else enumerate(row)) if p] for row in state]
        for state in transitions
    ]
    means = [[exact(r) for r in state] for state in rewards]
    policy = [state.index(max(state)) for state in means]
    while True:
        matrix = fmpq_mat(states, states)
        for x, a in enumerate(policy):
            for y, p in rows[x][a]:
                matrix[x, y] = -p
            matrix[x, x] += 1
            matrix[x, 0] = 1
        gain, *bias = matrix.solve(fmpq_mat(states, 1, [means[x][a] for x, a in enumerate(policy)])).entries()
        bias = [fmpq(0), *bias]
        values = [[r + sum(p * bias[y] for y, p in row) for r, row in zip(means[x], rows[x])] for x in range(states)]
        better = [a if q[a] == max(q) else q.index(max(q)) for a, q in zip(policy, values)]
        if better == policy:
            return Fraction(int(gain.p), int(gain.q))
        policy = better
