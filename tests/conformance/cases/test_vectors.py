from fractions import Fraction

from structured_rl_check.conformance.cases.case_files import read_cases
from tests.helpers.conformance import STORED, exported_vectors


def test_answers_found_by_hand():
    expected = {f"{each['operation']}/{each['id']}": each["expected"] for each in exported_vectors()}
    assert expected["gain/three-classes"] == ["9/16", "1/4", "1", "1/2"]
    assert expected["gain/slow-32768"] == ["8/9", "8/9"]
    assert expected["optimal_actions/tied-rows"] == [[0, 1], [0]]
    assert expected["K_un/bandit"] == str(2 / Fraction(5, 8) + 2 / Fraction(3, 8))
    assert expected["kl/kl-infinite"] == expected["kinf/kinf-unreachable"] == "inf"
    assert expected["is_ergodic/hidden-trap"] is False
    confusing = [name for name, answer in expected.items() if name.startswith("is_confusing") and answer]
    assert confusing == ["is_confusing/psi-better-arm", "is_confusing/psi-moves-row"]


def test_each_decision_vector_is_in_the_phase_that_it_is_for():
    phases = [case.input.decision("del").phase for name, case in read_cases(STORED) if name == "del_action"]
    assert phases == ["monotonize", "estimate", "exploit", "explore", "explore", "explore"]


def test_the_smallest_leak():
    """State 0 reaches the prize of state 1 or the trap, each with probability 1/2."""
    (gain,) = (each for each in exported_vectors() if (each["operation"], each["id"]) == ("gain", "leaky-component"))
    assert gain["expected"] == ["1/2", "1", "0"]
