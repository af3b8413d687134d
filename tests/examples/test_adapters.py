"""Each finding of docs/findings.md, from the kit and then from the shrunk case alone."""

import math

import pytest

import structured_rl
from examples.adapters import numpy_del
from structured_rl_check.conformance import Settings, conform
from tests.helpers.right_adapters import EXAMPLES, JointIndex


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


def test_storm_in_doubles_returns_on_another_negative_gain():
    pytest.importorskip("stormpy")
    even = structured_rl.MDP([[["1/2", "1/2"]]] * 2, [[-2], [-1]])
    (result,) = conform(f"{EXAMPLES / 'storm.py'}:Doubles", Settings(models=[even], only=["model-1"])).results
    assert result.verdict == "pass"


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


def test_the_exact_solvers_of_pymdptoolbox_pass():
    pytest.importorskip("mdptoolbox")
    from examples.adapters import pymdptoolbox

    for solver in pymdptoolbox.PolicyIteration, pymdptoolbox.FiniteHorizon:
        assert conform(solver, Settings(examples=1)).passed


@pytest.mark.parametrize(
    ("solver", "first"), [("ValueIteration", 5.052), ("ValueIterationGS", 26.244), ("PolicyIterationModified", 21.814)]
)
def test_the_iterative_solvers_of_pymdptoolbox_stop_at_the_right_policy(solver, first):
    """The exact values of the forest at a discount of 0.9 are 26.244, 29.484 and 33.484."""
    pytest.importorskip("mdptoolbox")
    from examples.adapters import pymdptoolbox

    assert shrunk(getattr(pymdptoolbox, solver), "square").kind == "wrong"
    forest = pytest.importorskip("mdptoolbox.example").forest()
    values = getattr(pymdptoolbox, solver)().discounted_values(forest[0].swapaxes(0, 1), forest[1], 0.9)
    assert values[0] == pytest.approx(first, abs=1e-3)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_value_iteration_of_pymdptoolbox_raises_on_one_state():
    pytest.importorskip("mdptoolbox")
    from examples.adapters import pymdptoolbox

    assert "math domain error" in shrunk(pymdptoolbox.ValueIteration, "one-pair").message


def test_ucrl2_passes():
    pytest.importorskip("statisticalrl_learners")
    from examples.adapters import statisticalrl

    assert conform(statisticalrl.Ucrl2, Settings(examples=1)).passed


def test_kl_ucrl_takes_the_far_end_of_its_search(monkeypatch):
    """For p = (1/2, 1/2), KL(p, p′) = radius gives p′(1) = (1 + √(1 − exp(−2 radius))) / 2."""
    pytest.importorskip("statisticalrl_learners")
    from statisticalrl_learners.MDPs_discrete import KLUCRL, utils

    from examples.adapters import statisticalrl

    assert shrunk(statisticalrl.KlUcrl, "ball-arm").kind == "wrong"
    index = statisticalrl.KlUcrl().kl_optimistic_mean
    assert index([0.5, 0.5], [0, 1], 1) == pytest.approx(0.5, abs=1e-7)
    monkeypatch.setattr(KLUCRL, "search_up", utils.search_down)
    assert index([0.5, 0.5], [0, 1], 1) == pytest.approx((1 + math.sqrt(1 - math.exp(-2))) / 2, abs=1e-3)


def test_max_ev_of_smpybandits_loses_mass():
    pytest.importorskip("SMPyBandits")
    assert shrunk(f"{EXAMPLES / 'smpybandits.py'}:MaxEV", "ball-at-best").received == 0.5
    assert conform(EXAMPLES / "smpybandits.py").passed


def test_relative_value_iteration_of_hiive_raises():
    pytest.importorskip("hiive")
    assert "no attribute 'gamma'" in shrunk(EXAMPLES / "hiive_toolbox.py", "one-pair").message


def test_value_iteration_of_quantecon_stops_after_250_sweeps():
    pytest.importorskip("quantecon")
    from examples.adapters import quantecon_ddp

    assert quantecon_ddp.discounted_values([[[1.0]]], [[1.0]], 0.99)[0] == pytest.approx(100 * (1 - 0.99**251))


@pytest.mark.parametrize("model", ["two-cluster", "river-swim"])
def test_the_example_del_runs_on_every_seed(model):
    learner = type("Un", (numpy_del.Learner,), {"del_variant": "del-un"})
    runs = structured_rl.simulate(structured_rl.load(model)[0], learners=[learner], steps=40, seeds=20).runs
    assert [run.steps for run in runs] == [40] * 20
