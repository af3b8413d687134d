import math
from fractions import Fraction
from random import Random

import pytest

import structured_rl
from structured_rl import MDP, Lipschitz, make_learner
from structured_rl.formats.traces import decision_fields
from structured_rl.simulation.environments import Environment
from structured_rl.simulation.steps import make_algorithm, printed_step
from structured_rl.spec import algorithm
from structured_rl.spec.estimates import Counts
from tests.helpers.simulations import drive, learner_for


def test_a_learner_follows_the_loop_of_the_specification():
    mdp, structure = structured_rl.load("two-cluster:2")
    learner = learner_for("del-lip", mdp, structure, zeta="1/10")
    decisions = algorithm.run(make_algorithm("del-lip", structure, zeta="1/10"), mdp.shape, 0, Environment(mdp, 0).step)
    for (x, a), decision in zip(drive(learner, mdp, 150), decisions):
        assert (learner.t, x, a, learner.decision(x).eta) == (decision.t, decision.state, decision.action, decision.eta)


@pytest.mark.parametrize("name", ["del", "del-un", "del-lip"])
@pytest.mark.parametrize("offset", [Fraction(0), Fraction(1, 10**30), Fraction(-1, 10**30)])
def test_a_gap_next_to_zeta_is_decided_exactly(name, offset):
    structure = Lipschitz([0], [0, 1], 1, 1) if name == "del-lip" else None
    learner = make_learner(name, 1, 2, structure=structure, zeta="1/3")
    for a, plays, reward in (0, 60, Fraction(2, 3) + offset), (1, 30, Fraction(1, 3)):
        for _ in range(plays):
            learner.update(0, a, reward, 0)
    assert learner.play(0) == 1
    assert (learner.decision(0).feasible is None) == (offset <= 0)


def test_a_learner_decides_from_its_counts_alone():
    """It keeps what it can from step to step, here along a history that it did not choose."""
    mdp = MDP([[[1, 0], ["1/2", "1/2"], [0, 1]], [["1/10", "9/10"]]], [[{0: "1/2", "1/3": "1/2"}, 0, "1/9"], [1]])
    draws, learner = Random(0), learner_for("del", mdp, zeta="1/50")
    for x, _ in drive(learner, mdp, 200, choose=lambda x, a: draws.randrange(mdp.shape[x])):
        afresh = printed_step("del", zeta="1/50")(Counts(learner.counts.tallies), x, learner.t)
        assert decision_fields(learner.decision(x)) == decision_fields(afresh)


def test_del_counts_the_steps_on_which_nothing_is_confusing():
    """The two states pay 1 and 3/4 for action 0, which the structure rules out."""
    learner = make_learner("del", 2, 2, structure=Lipschitz([0, 0], [0, 1], 1, 1), zeta="1/10")
    for x, a, reward, plays in (0, 0, 1, 30), (1, 0, "3/4", 30), (0, 1, 0, 3), (1, 1, 0, 3):
        for i in range(plays):
            learner.update(x, a, reward, i % 2)
    assert (learner.play(0), learner.play(0), learner.phase, learner.nothing_confusing) == (0, 0, "exploit", 0)
    learner.update(0, 0, 1, 1)
    assert learner.nothing_confusing == 1
    assert make_learner("del", 2, 2).nothing_confusing is None


def test_del_tight_plays_a_worse_arm_until_its_divergence_reaches_the_level():
    """The arms pay 1/2 and 1/4 for certain, so Kinf = log(3/2): move a third of the mass to the reward 1."""
    learner = make_learner("del-tight", 1, 2, gamma="1/10")
    for _ in drive(learner, MDP([[[1], [1]]], [[{"1/2": 1}, {"1/4": 1}]]), 2000):
        pass
    assert learner.counts.plays[0][1] == math.ceil(1.1 * (1 + math.log(2000)) / math.log(1.5))


def test_del_tight_keeps_exploring_while_a_tie_makes_the_set_empty():
    """The third arm pays 1/4 against two that pay 1/2, of which one stays outside C."""
    plays = {}
    for name, options in ("del", {"zeta": 0}), ("del-tight", {}):
        learner = make_learner(name, 1, 3, **options)
        for a, count, reward in (0, 200, "1/2"), (1, 20, "1/2"), (2, 5, "1/4"):
            for _ in range(count):
                learner.update(0, a, reward, 0)
        plays[name] = learner.play(0)
        assert learner.decision(0).feasible is None
    assert plays == {"del": 1, "del-tight": 2}
