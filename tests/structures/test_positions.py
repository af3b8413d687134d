"""Structures that place or order actions, on models whose states do not all list the same actions."""

from fractions import Fraction as F
from itertools import combinations
from math import inf
from random import Random

import pytest

import structured_rl as srl
from structured_rl.formats.json_models import from_document, to_document
from structured_rl.reading.names import Names
from structured_rl.spec.structure import violation
from structured_rl.structures.intersection import placed_on

HALVES = ["1/2", "1/2"]


def model(actions, rewards=None):
    """Every pair leads to state 0. Each word of `actions` holds the one-letter names of one state's actions."""
    actions = actions.split()
    rewards = rewards or [[0] * len(state) for state in actions]
    return srl.MDP([[{0: 1}] * len(state) for state in actions], rewards, Names(None, list(map(list, actions))))


def document(first_state, rewards, positions):
    return {
        "actions": [first_state, ["mid", "high"]],
        "transitions": [[HALVES] * 3, [HALVES] * 2],
        "rewards": [rewards, ["0.49", "0.48"]],
        "structure": {"kind": "lipschitz", "states": [0, "1/100"], "actions": positions, "L": 1, "L_prime": 1},
    }


def test_the_order_in_which_a_file_lists_actions_changes_no_constant():
    """In the second file every action has the same index in both states."""
    lacking = from_document(document(["low", "mid", "high"], ["0.5", "0.485", "0.48"], [0, "1/2", 1]))
    aligned = from_document(document(["mid", "high", "low"], ["0.485", "0.48", "0.5"], ["1/2", 1, 0]))
    assert lacking[1].c((0, 1), (1, 0)) == F(1, 100)
    assert from_document(to_document(*lacking)) == lacking
    found, expected = srl.bounds(*lacking), srl.bounds(*aligned)
    assert float(found.K_structured.lower) == pytest.approx(83.535, abs=1e-3)
    assert found.K_lip.lower == expected.K_lip.lower


@pytest.mark.parametrize(
    ("actions", "count", "points"),
    [
        ("abc bc", 3, [0, 1, 2, 1, 2]),
        ("c abc", 3, [2, 0, 1, 2]),
        ("ab ba", 2, [0, 1, 1, 0]),
        ("bc ab", 3, [1, 2, 0, 1]),
        ("ab ac", 2, [0, 1, 0, 1]),
        ("02 12", 3, [0, 2, 1, 2]),
        ("02 2", 3, [0, 2, 2]),
        ("02 2", 2, [0, 1, 1]),
        ("13 23", 3, [0, 2, 1, 2]),
        ("201 201", 3, [0, 1, 2, 0, 1, 2]),
    ],
)
def test_an_action_has_one_position_in_every_state(actions, count, points):
    mdp = model(actions)
    placed = srl.Lipschitz([0, 1], range(count), 1, 1).on(mdp)
    assert [placed.action(z) for z in mdp.pairs] == points


@pytest.mark.parametrize(
    ("actions", "count", "message"),
    [("ab bc", 2, "places 2 actions, but the model has 3"), ("abc bxy", 5, "do not settle"), ("ab b", 3, "has 2")],
)
def test_positions_are_not_guessed(actions, count, message):
    with pytest.raises(srl.InputError, match=message):
        srl.Lipschitz([0, 1], range(count), 1, 1).on(model(actions))


@pytest.mark.parametrize("seed", range(60))
def test_the_conditions_are_l1_and_l2_for_all_pairs(seed):
    """Brute force, at the least constants and below each of them."""
    rng = Random(seed)
    numbers = [sorted(rng.sample(range(4), rng.randint(1, 2))) for _ in range(3)] + [[0, 3]]
    rewards = [[F(rng.randint(0, 9), 9) for _ in state] for state in numbers]
    mdp = model(" ".join("".join(map(str, state)) for state in numbers), rewards)
    xs, us = rng.sample(range(9), 4), rng.sample(range(9), 4)
    L, L_prime = srl.Lipschitz(xs, us, 0, 0).least_constants(mdp)

    def fits(L, L_prime):
        holds = all(
            abs(rewards[x][a] - rewards[y][b])
            <= L * abs(xs[x] - xs[y]) + L_prime * abs(us[numbers[x][a]] - us[numbers[y][b]])
            for (x, a), (y, b) in combinations(mdp.pairs, 2)
        )
        assert holds == (violation(mdp, srl.Lipschitz(xs, us, L, L_prime)) is None)
        return holds

    assert fits(L, L_prime)
    assert fits(L * F(99, 100), L_prime) == (L == 0)
    assert fits(L, L_prime * F(99, 100)) == (L_prime == 0)


def test_arrays_and_tables_that_skip_an_action_keep_its_position(tmp_path):
    """The same model, with the skipped action listed last so that every action's number is its index."""
    aligned = srl.MDP([[HALVES] * 3, [HALVES] * 2], [["0.485", "0.48", "0.5"], ["0.49", "0.48"]])
    expected = srl.bounds(aligned, srl.Lipschitz([0, "1/100"], ["1/2", 1, 0], 1, 1)).K_lip.lower
    means = [[0.5, 0.485, 0.48], [-inf, 0.49, 0.48]]
    rows = [f"{x},{a},{y},0.5,{means[x][a]}" for x in (0, 1) for a in range(x, 3) for y in (0, 1)]
    (tmp_path / "m.csv").write_text("\n".join(["state,action,next_state,probability,reward", *rows]))
    for mdp in srl.MDP([[HALVES] * 3] * 2, means), srl.load(tmp_path / "m.csv", rewards="bernoulli")[0]:
        assert srl.bounds(mdp, srl.Lipschitz([0, "1/100"], [0, "1/2", 1], 1, 1)).K_lip.lower == expected


def test_states_that_share_no_action_are_linked():
    mdp = model("0 1", [[0], [1]])
    assert [violation(mdp, srl.Lipschitz([0, 1], [0, 1], L, "1/2")) is None for L in ("1/2", "0.49")] == [True, False]


@pytest.mark.parametrize(("middle", "is_concave"), [("1/3", True), ("0.33", False)])
@pytest.mark.parametrize("actions", ["013 0123", "abd abcd"])
def test_concavity_leaves_room_for_a_missing_action(actions, middle, is_concave):
    mdp = model(actions, [[0, middle, 1], [0] * 4])
    assert (violation(mdp, srl.Concave()) is None) == is_concave


def test_a_peak_is_sought_in_the_common_order():
    assert violation(model("abc acb", [[0, 1, 0], ["1/2", 1, 0]]), srl.Unimodal())
    assert violation(model("abc acb", [[0, 1, 0], ["1/2", 0, 1]]), srl.Unimodal()) is None


def test_a_placed_structure_needs_no_names():
    mdp = model("013 12")
    nameless = srl.MDP.of(mdp.kernels)
    structure = srl.Intersection([srl.Concave(), srl.Lipschitz([0, 1], range(4), "1/9", "1/9")])

    def sides(conditions):
        return [vars(condition) | {"meaning": ""} for condition in conditions]

    assert sides(placed_on(mdp, structure).conditions(nameless)) == sides(structure.conditions(mdp))
    with pytest.raises(srl.InputError, match="other actions"):
        placed_on(mdp, structure).conditions(srl.MDP.of(model("0 0").kernels))
