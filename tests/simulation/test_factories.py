import sys
from functools import partial

import pytest

import structured_rl
from structured_rl import MDP, InputError, simulate
from tests.helpers.outsiders import Dice
from tests.helpers.simulations import BANDIT, DICE, MODEL


def test_factories_take_options_and_labels():
    learners = {"path": f"{DICE}(favourite=0)", "function": lambda states, actions: Dice(states, actions, 0)}
    done = simulate(structured_rl.load("bandit:1/4,1/2")[0], learners=learners, steps=8, seeds=1)
    assert [(run.learner, run.regret, run.phases) for run in done.runs] == [("path", 2, None), ("function", 2, None)]


def test_options_reach_our_learners():
    def counts(learner, **options):
        mdp = structured_rl.load("bandit:0,1")[0]
        return simulate(mdp, learners=learner, steps=2000, seeds=1, **options).runs[0].counts[0][0]

    # F_un asks for 2γ_t plays of the arm whose gap is 1, and 1 + log 2000 = 8.6009.
    assert (counts("del-un"), counts("del-un(gamma=1/2)"), counts("del-un", gamma=2)) == (35, 26, 52)


def test_imed_rl_runs_unchanged():
    pytest.importorskip("statisticalrl_learners.MDPs_discrete.IMED_RL")
    imed = "statisticalrl_learners.MDPs_discrete.IMED_RL:IMEDRL(max_iter=50)"
    assert simulate(*MODEL, learners=imed, steps=500, seeds=1).regret(imed).mean < 30  # Random play costs 100.


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["UCRL2", "UCRL2B", "UCRL3", "KL-UCRL", "PSRL", "IMED-RL", "QLearning"])
def test_a_name_is_enough(name):
    pytest.importorskip("statisticalrl_learners")
    (run,) = simulate(*MODEL, learners=f"statisticalrl:{name}", steps=30, seeds=1).runs
    assert sum(map(sum, run.counts)) == 30


def test_a_name_gives_their_class_with_its_usual_delta():
    ucrl2 = pytest.importorskip("statisticalrl_learners.MDPs_discrete.UCRL2").UCRL2
    learners = [partial(ucrl2, delta=0.05), "statisticalrl:UCRL2", "statisticalrl:UCRL2(delta=1e-30)"]
    theirs, usual, other = simulate(BANDIT, learners=learners, steps=500, seeds=1, workers=1).runs
    assert theirs.curve == usual.curve != other.curve


def test_a_new_worker_can_import_ucrl3():
    pytest.importorskip("statisticalrl_learners")
    path = "statisticalrl_learners.MDPs_discrete.UCRL3:UCRL3"
    by_name, by_path = simulate(*MODEL, learners=["statisticalrl:UCRL3", path], steps=30, seeds=1, workers=2).runs
    assert by_name.counts == by_path.counts


def test_what_cannot_run_is_refused(monkeypatch):
    pytest.importorskip("statisticalrl_learners")
    with pytest.raises(InputError, match=r"no learner 'UCRL9'.*PSRL"):
        simulate(*MODEL, learners="statisticalrl:UCRL9")
    with pytest.raises(InputError, match="same number of actions"):
        simulate(MDP([[[0, 1]], [[1, 0], [1, 0]]], [[0], [0, 1]]), learners="statisticalrl:PSRL")
    monkeypatch.setitem(sys.modules, "statisticalrl_learners", None)
    with pytest.raises(InputError, match="pip install --no-deps statisticalrl-learners"):
        simulate(*MODEL, learners="statisticalrl:PSRL")
