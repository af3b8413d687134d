from fractions import Fraction as F
from random import Random

import pytest
import sympy

from structured_rl.exact.linear_systems import SingularSystem, echelon_form, solve_system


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
