from fractions import Fraction
from itertools import product

import pytest

from structured_rl import MDP, InputError, NotApplicable, simulate
from structured_rl.simulation.executors import InProcess
from structured_rl.simulation.runs import PAPER_LEARNER_PAIRS
from tests.helpers.outsiders import Dice
from tests.helpers.simulations import BANDIT, DICE, MODEL, QUITTING, WORSE_ARM


def test_regret_is_the_counts_times_the_gaps():
    """Staying costs 4/9 in the first cluster and 16/45 in the second."""
    done = simulate(*MODEL, steps=300, seeds=[7, 2], executor=InProcess())
    assert [(run.learner, run.seed) for run in done.runs] == list(product(["del-lip", "del-repaired"], [7, 2]))
    for run in done.runs:
        stays = [row[0] for row in run.counts]
        assert run.regret == Fraction(4, 9) * sum(stays[:2]) + Fraction(16, 45) * sum(stays[2:])
        assert sum(map(sum, run.counts)) == sum(run.phases.values()) == 300
        assert run.curve[-1] == (300, float(run.regret))
    assert done.regret("del-lip").mean == (done.runs[0].regret + done.runs[1].regret) / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": "ucrl"}, "a learner is del, "),
        ({"learners": "no.such:Thing"}, "cannot import"),
        ({"learners": "builtins:max"}, "does not make a learner"),
        ({"learners": f"{DICE}(colour=1)"}, "cannot make"),
        ({"learners": f"{DICE}(favourite=open('x'))"}, "Python literals"),
        ({"learners": f"{DICE}(favourite=2)"}, "failed at step 1 of seed 0.*not an action"),
        ({"learners": ["del-un", "del-un"]}, "each once"),
        ({"learners": "del-repaired(zeta=0)"}, "has no option zeta"),
        ({"learners": "del-repaired(gamma=50)"}, "has no option gamma"),
        ({"learners": "del-un(gama=2)"}, "gama"),
        ({"learners": "del-repaired", "gamma": 50}, "would not change del-repaired"),
        ({"learners": ["del-un(gamma=2)", DICE], "gamma": 50}, "would not change del-un"),
        ({"learners": "del-un(gamma=2, gamma=3)"}, "each key once"),
        ({"learners": [Dice(4, 2)]}, "each run needs a new learner"),
        ({"learners": f"{QUITTING}(when='made')"}, r"cannot make .* sys.exit\(0\)"),
        ({"learners": f"{QUITTING}(when='playing')"}, r"failed at step 1 of seed 0: it called sys.exit\(0\)"),
        ({"seeds": 2.5}, "a count or a list"),
        ({"steps": 0}, "positive integer"),
        ({"seeds": 0}, "at least one seed"),
        ({"seeds": 10**12}, "at most"),
        ({"workers": 2}, "not both"),
        ({"learners": "del-tight(zeta=1)"}, "has no option zeta"),
        ({"start": 4}, "not a state"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        simulate(*MODEL, executor=InProcess(), **options)


def test_rewards_outside_the_unit_interval_are_for_outside_learners_only():
    mdp = MDP([[[1], [1]]], [[{5: 1}, {-1: 1}]])
    assert simulate(mdp, learners=f"{DICE}(favourite=1)", steps=3, seeds=1).runs[0].regret == 18
    with pytest.raises(NotApplicable, match=r"reward laws on \[0, 1\]"):
        simulate(mdp)


def test_a_regret_that_no_float_holds_is_refused():
    with pytest.raises(InputError, match="scale the rewards"):
        simulate(MDP([[[1], [1]]], [[{0: 1}, {10**400: 1}]]), learners=DICE)


def test_without_a_constant_gain_there_is_no_regret():
    done = simulate(MDP([[[1, 0]], [[0, 1]]], [[0], [1]]), steps=20, seeds=1, executor=InProcess())
    assert [run.regret for run in done.runs] == [None, None]
    with pytest.raises(NotApplicable, match="no gaps"):
        done.regret("del-un")


def test_the_papers_learner_is_no_default_on_a_large_model():
    arms = PAPER_LEARNER_PAIRS + 1
    done = simulate(MDP([[[1]] * arms], [["1/2"] * arms]), steps=2, seeds=1)
    assert list(done.by_learner) == ["del-repaired"]
    assert "del-un is slow past" in repr(done)


@pytest.mark.parametrize("start", range(3))
def test_regret_without_ergodicity_is_the_lost_reward_up_to_the_bias(start):
    """A corridor whose right end pays 1 a step: g = 1 and h(x) = x − 2, found by counting the steps to that end."""
    left, right = [[1, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 0], [0, 0, 1], [0, 0, 1]]
    corridor = MDP(list(zip(left, right)), [[{"1/4": 1}, 0], [0, 0], [0, 1]])
    seen = []

    class Counting(Dice):
        def update(self, x, a, reward, y):
            seen.append((reward, y))

    (run,) = simulate(corridor, learners=Counting, steps=200, seeds=1, start=start).runs
    last_state = seen[-1][1]
    assert run.regret == 200 - sum(reward for reward, _ in seen) + start - last_state


def test_the_curve_has_round_steps():
    (run,) = simulate(BANDIT, learners=WORSE_ARM, steps=12_000, seeds=1).runs
    assert [dict(run.curve)[t] for t in (500, 1000, 2000, 5000, 10_000)] == [125, 250, 500, 1250, 2500]
    assert run.curve[-1] == (12_000, 3000)
