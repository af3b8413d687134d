"""Each finding of docs/findings.md, from the kit and then from the shrunk case alone."""

import math

import pytest

from structured_rl_check.conformance import Settings, conform
from tests.conformance.right import EXAMPLES, JointIndex


def shrunk(adapter, case, **settings):
    (result,) = conform(adapter, Settings(only=[case], **settings)).results
    return result.findings[0].smallest


def test_pymdptoolbox_gives_the_gain_0_on_a_cycle():
    pytest.importorskip("mdptoolbox")
    from examples.adapters import pymdptoolbox

    assert shrunk(pymdptoolbox, "gain/period-2").case.input.mdp.mean_rewards == ((0,), (1,))
    assert pymdptoolbox.gain([[[0.0, 1.0]], [[1.0, 0.0]]], [[0.0], [1.0]]) == 0


def test_storm_in_doubles_does_not_return_on_a_negative_gain():
    pytest.importorskip("stormpy")
    failure = shrunk(f"{EXAMPLES / 'storm.py'}:Doubles", "negative", timeout=0.5)
    assert failure.kind == "hang"
    assert failure.case.input.solution.gain[0] < 0


def test_the_controller_of_statisticalrl_is_discounted():
    pytest.importorskip("statisticalrl_learners")
    from examples.adapters import statisticalrl

    assert shrunk(statisticalrl, "patience").case.input.mdp.shape == (2, 2)
    for chance, prize in (1, 1 / 2 + 2**-14), (1 / 256, 5 / 8):
        transitions, rewards = [[[1, 0], [1 - chance, chance]], [[0, 1], [1, 0]]], [[1 / 2, 0], [prize, 0]]
        assert list(statisticalrl.gain_optimal_policy(transitions, rewards)) == [0, 0]


def test_the_index_of_imed_rl_is_too_large_by_log_of_its_upper_bound():
    pytest.importorskip("statisticalrl_learners")
    from examples.adapters import statisticalrl

    assert shrunk(statisticalrl, "kinf-both-move").kind == "wrong"
    for pair in ([0.5, 0.5], 0.5, [0, 1], 1.5), ([0.5, 0.5], 0.5, [0, 3], 2.5):
        excess = statisticalrl.kinf(*pair) - JointIndex().kinf(*pair)
        assert excess == pytest.approx(math.log(1 + max(pair[2])))
    assert statisticalrl.kinf([1], 0, [0], 0.5) == pytest.approx(math.log(1.995), abs=1e-5)
