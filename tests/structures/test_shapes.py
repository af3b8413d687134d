from fractions import Fraction as F
from itertools import product

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.structure import violation


def test_shapes_on_a_grid():
    for r in product([F(0), F(1, 2), F(1)], repeat=4):
        valley = any(r[i] > r[j] < r[k] for i in range(4) for j in range(i, 4) for k in range(j, 4))
        assert (violation(bandit(r), srl.Unimodal()) is None) == (not valley)
        assert (violation(bandit(r), srl.Concave()) is None) == (r[1] - r[0] >= r[2] - r[1] >= r[3] - r[2])


@pytest.mark.parametrize(("middle", "inside"), [("1/4", True), ("24/100", False)])
def test_concave_takes_the_chord_between_unevenly_numbered_actions(middle, inside):
    """From 0 at action 0 to 1 at action 4, the chord is 1/4 at action 1. Mirrored, it is 3/4."""
    names = srl.Names(None, [["0", "1", "4"]])
    for means in [0, middle, 1], [1, F(middle) + F(1, 2), 0]:
        assert (violation(srl.MDP([[[1]] * 3], [means], names), srl.Concave()) is None) == inside
