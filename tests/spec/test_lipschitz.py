from fractions import Fraction as F

import mpmath

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.lipschitz import Embedding, Lipschitz
from structured_rl.spec.structure import violation
from tests.helpers.literal import encloses


def test_c():
    structure = srl.Lipschitz([[1, 1], [4, 5], [2, 2]], [1, "5/4"], 2, 3, alpha=2, alpha_prime="1/2")
    assert structure.c((0, 0), (1, 1)) == 2 * 25 + F(3, 2)
    assert structure.c((1, 1), (1, 1)) == 0
    assert encloses(srl.Lipschitz([[0, 0], [1, 1]], [0], "1/2", 0).c((0, 0), (1, 0)), lambda: mpmath.sqrt(0.5))


def test_the_boundary_is_inside():
    apart = srl.MDP([[[1, 0]], [[0, 1]]], [[0], [0]])
    assert [violation(apart, srl.Lipschitz([0, 1], [0], L, 0)) is None for L in (2, "1.999")] == [True, False]
    assert violation(srl.MDP([[[1, 0]], [["1/2", "1/2"]]], [[0], [0]]), srl.Lipschitz([0, 1], [0], 1, 0)) is None
    assert [violation(bandit([0, 1]), srl.Lipschitz([0], [0, 1], 0, L)) is None for L in (1, "0.999")] == [True, False]
    assert violation(bandit([0, "1/2"]), srl.Lipschitz([0], [0, 1], 0, "1/2")) is None


def test_constraints_that_cannot_fail_are_left_out():
    counts = [len(srl.Lipschitz([0], [0, 1], 0, c).conditions(bandit([0, 0]))) for c in ("0.9", 1, "1.9", 2, "2.1")]
    assert counts == [3, 1, 1, 0, 0]


def test_the_definition_links_every_two_pairs():
    """At α = 2 the distances are 1, 4 and 1 times L′ = 1/10."""
    line = Embedding(((F(0),), (F(1),), (F(2),)), F(1, 10), F(2))
    conditions = Lipschitz(line, line).conditions(bandit([0, 0, 0]))
    assert [(each.z[1], each.other[1], 10 * each.bound) for each in conditions[::3]] == [
        (0, 1, 1),
        (0, 2, 4),
        (1, 2, 1),
    ]
