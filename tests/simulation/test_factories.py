import structured_rl
from structured_rl import simulate
from tests.helpers.outsiders import Dice
from tests.helpers.simulations import DICE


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
