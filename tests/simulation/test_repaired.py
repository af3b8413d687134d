from fractions import Fraction

import pytest

import structured_rl
from structured_rl.exact.functions import log
from structured_rl.simulation.executors import InProcess
from structured_rl.simulation.repaired import Repaired


@pytest.mark.parametrize(("r", "u"), [("1/10", "1/5"), ("1/2", "3/5"), ("9/10", "19/20"), ("1/100", "1/50")])
def test_the_repaired_weight_is_close_to_the_divergence(r, u):
    r, u = Fraction(r), Fraction(u)
    divergence = r * log(r / u) + (1 - r) * log((1 - r) / (1 - u))
    assert 0.9 < Repaired((2,), None)._weight(r, 0, u, 0) / divergence < 1.01


@pytest.mark.parametrize(
    ("model", "most"), [("two-cluster:16", 29), ("bandit:1/2,2/5", 100), ("river-swim", 300), ("known-rewards", 29)]
)
def test_the_repaired_learner_has_small_regret(model, most):
    """Playing at random would cost 500 or more. Half of IMED-RL's regret on two-cluster:16 is 29."""
    done = structured_rl.simulate(*structured_rl.load(model), learners="del-repaired", seeds=3, executor=InProcess())
    assert done.regret("del-repaired").mean < most
