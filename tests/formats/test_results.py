"""The results that a certificate proves, worked by hand."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.formats.results import count_optimal_policies, printed_bounds, results_document
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import MAIN_CONSTANTS
from structured_rl.witness.proofs import CoveringProof
from tests.helpers.certified import certificate
from tests.helpers.far_loop import FREE, PROOF

ARMS = srl.bounds(bandit(["1/2", "1/4", "1/2"])).problem
K_UN = Bound(ARMS, "K_un", CoveringProof({(0, 1): F(40)}, [F(8)], {}))
FLOW = dict.fromkeys(MAIN_CONSTANTS) | {"K_unstructured": Bound(FREE, "K_unstructured", PROOF)}


def problem_of(mdp, structure=None):
    return srl.bounds(mdp, structure).problem


def test_a_bandit():
    no_lipschitz = "the model has no Lipschitz structure"
    assert results_document(ARMS, {"K_un": K_UN, "K_lip": None}) == {
        "states": ["0"],
        "actions": [["0", "1", "2"]],
        "ergodic": True,
        "communicating": True,
        "gain": ["1/2"],
        "bias": ["0"],
        "gaps": [["0", "1/4", "0"]],
        "optimal_actions": [[0, 2]],
        "optimal_action_names": [["0", "2"]],
        "optimal_policies": 2,
        "span": "0",
        "min_gap": "1/4",
        "K_un": {"lower": "8", "upper": "10"},
        "K_un_printed": {"lower": "24", "upper": "24"},
        **dict.fromkeys(["K_lip", "K_lip_printed", "S_lip", "A_lip"]),
        "rates": {"K_un": [["inf", "40", "inf"]]},
        "confusing_models": {},
        "reasons": dict.fromkeys(["K_lip", "K_lip_printed", "S_lip", "A_lip"], no_lipschitz),
    }


def test_a_flow():
    results = results_document(FREE, FLOW)
    assert (results["ergodic"], results["communicating"], results["left_out"]) == (False, True, [])
    assert results["rates"] == {"K_unstructured": [["inf", "3"], ["8", "3"]]}
    assert results["travel"] == {"K_unstructured": [["0", "1"], ["0", "0"]]}
    change = {"pair": [1, 0], "p": {"1": "1"}, "q": {"0": "1/4", "1": "3/4"}}
    assert results["confusing_models"] == {"K_unstructured": [{"pair": [1, 0], "changes": [change], "policy": [1, 0]}]}
    assert "travel" not in results_document(FREE, {"K_un": None})


def test_a_state_that_is_left_out():
    mdp = srl.MDP([[{1: 1}], [{1: 1}, {1: 1}]], [[0], ["1/2", "1/4"]])
    results = certificate(mdp, srl.Lipschitz([0, 1], [0, 1], 1, 1))["results"]
    assert (results["communicating"], results["left_out"]) == (False, [0])
    for name in "K_un_printed", "K_lip_printed":
        assert results[name] is None and "some are left out" in results["reasons"][name]


def test_why_there_is_no_least_gap():
    flat = results_document(problem_of(bandit([1, 1]), srl.Lipschitz([0], [0, 1], 0, 0)), {})["reasons"]
    apart = results_document(problem_of(srl.MDP([[{0: 1}], [{1: 1}]], [[0], [1]])), {})["reasons"]
    assert flat["min_gap"] == flat["S_lip"] == flat["A_lip"] != apart["min_gap"] == apart["gaps"]


def test_the_closed_forms():
    """δ = 1/2, S_lip = 1 and A_lip = 4, so they are 2 · 4 / δ and 8 · 4 / δ²."""
    problem = problem_of(bandit([1, "1/2", "1/2", "1/2"]), srl.Lipschitz([0], [0, 1, 1, 1], 0, "1/2"))
    assert printed_bounds(problem) == {"K_un_printed": 16, "K_lip_printed": 128, "S_lip": 1, "A_lip": 4}


def test_a_warning_is_a_result():
    assert set(certificate(bandit([F(1, 10**8), 0]))["results"]["warnings"]) == {"K_un", "K_unstructured"}


def test_counting_stops_where_it_may_take_long():
    def count(*shape):
        rows = [[{0: 1}] * actions for actions in shape]
        return count_optimal_policies(problem_of(srl.MDP(rows, [[0] * actions for actions in shape])))

    assert (count(10, 10, 10, 10, 10), count(10, 10, 10, 10, 11)) == (10**5, None)


@pytest.mark.parametrize(("last", "expected"), [(9, 9 * 10**999), (10, None), (11, None)], ids=["9", "10", "11"])
def test_counting_stops_at_a_thousand_digits(last, expected):
    """Only the sizes of the sets O(x) matter in an ergodic model."""
    solution = replace(ARMS.solution, optimal_actions=[range(10)] * 999 + [range(last)])
    assert count_optimal_policies(replace(ARMS, solution=solution)) == expected


def test_any_action_is_optimal_at_a_state_that_is_never_entered_again():
    mdp = srl.MDP([[{1: 1}, {1: 1}], [{1: 1}]], [[0, 1], [0]])
    assert count_optimal_policies(problem_of(mdp)) == 2
