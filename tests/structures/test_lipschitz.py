from fractions import Fraction as F
from itertools import combinations
from random import Random

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.structure import violation
from tests.helpers.random_models import row


@pytest.mark.parametrize("seed", range(60))
def test_the_listed_constraints_imply_all_of_l1_and_l2(seed):
    """Brute force over every two pairs, on both sides of the least constants."""
    rng = Random(seed)
    shape, grid = (
        [4, *(rng.randint(1, 4) for _ in range(3))],
        range(9) if seed % 2 else [(i, j) for i in range(3) for j in range(3)],
    )
    rng.shuffle(shape)
    rows = [
        [row(rng, 4, rng.sample(range(4), rng.randint(1, 4))) if seed % 3 else [1, 0, 0, 0] for _ in range(n)]
        for n in shape
    ]
    mdp = srl.MDP(rows, [[F(rng.randint(0, 9), 9) for _ in range(n)] for n in shape])
    places, exponents = [rng.sample(grid, 4) for _ in "xa"], [rng.choice(["1/2", 1, 2]) for _ in "xa"]
    least = [F(float(L)) for L in srl.Lipschitz(*places, 1, 1, *exponents).least_constants(mdp)]
    for factors in ("1.001", "1.001"), ("0.999", 9), (9, "0.999"):
        structure = srl.Lipschitz(*places, *(F(factor) * L for factor, L in zip(factors, least)), *exponents)
        fits = all(
            max(sum(abs(p - q) for p, q in zip(rows[x][a], rows[y][b])), abs(mdp[x, a].r - mdp[y, b].r))
            <= structure.c((x, a), (y, b))
            for (x, a), (y, b) in combinations(mdp.pairs, 2)
        )
        assert fits == (violation(mdp, structure) is None) == (9 not in factors)


def test_a_model_outside_is_told_why():
    mdp, _ = srl.load("two-cluster:2")
    reason = srl.bounds(mdp, srl.Lipschitz([0, 2], [0, 1], "1/2", 2)).reasons["K_lip"]
    assert "(L1) the transitions of (state 0, action stay) and (state 1, action stay)" in reason
    assert reason.endswith("L = 4/5 and L′ = 8/5")
    assert srl.Lipschitz([0, 0], [0, 1], 1, 1).least_constants(mdp) == (srl.INFINITY, F(8, 5))
    assert srl.Lipschitz([0], [0, 0, 1], 1, 1).least_constants(bandit([0, 0, "1/3"])) == (0, F(1, 3))


@pytest.mark.parametrize(
    "arguments",
    [
        ([0, [1, 2]], [0], 1, 1),
        ([], [0], 1, 1),
        ([[]], [0], 1, 1),
        ([0], [0], "-1/2", 1),
        ([0], [0], 1, 1, "1/101"),
        ([0], [0], 1, 1, 1, 101),
    ],
)
def test_bad_structures(arguments):
    with pytest.raises(srl.InputError):
        srl.Lipschitz(*arguments)


def test_extreme_exponents_are_allowed():
    assert srl.Lipschitz([0, 2], [0, 1], 1, 1, 100, "1/100").c((0, 0), (1, 1)) == 2**100 + 1


@pytest.mark.parametrize(("states", "actions"), [([0, 1], [0, 1]), ([0], [0]), ([0], [0, 1, 2])])
def test_positions_must_match_the_model(states, actions):
    with pytest.raises(srl.InputError, match="the structure places"):
        srl.bounds(bandit([0, 1]), srl.Lipschitz(states, actions, 1, 1)).K_lip  # noqa: B018


@pytest.mark.parametrize(
    ("places", "alpha", "links"),
    [
        ([2, 0, 1], 1, [(1, 2), (2, 0)]),
        ([2, 0, 1], "3/2", [(1, 2), (2, 0)]),
        ([2, 0, 1], "1/2", [(0, 1), (0, 2), (1, 2)]),
        ([[2, 0], [0, 0], [1, 0]], 1, [(0, 1), (0, 2), (1, 2)]),
    ],
)
def test_the_order_of_links_is_as_certificates_expect(places, alpha, links):
    conditions = srl.Lipschitz([0], places, 0, "1/10", 1, alpha).conditions(bandit())
    assert [(each.z[1], each.other[1]) for each in conditions[::3]] == links


def test_hundreds_of_points():
    assert violation(bandit([0] * 300), srl.Lipschitz([0], range(300), 0, 9)) is None
