import json
import math
import pickle
from fractions import Fraction
from pathlib import Path
from random import Random

import numpy as np
import pytest

import structured_rl
from structured_rl import MDP, InputError, Lipschitz, make_learner
from structured_rl.exact.functions import log
from structured_rl.formats.examples.catalogue import CATALOGUE
from structured_rl.formats.traces import decision_fields
from structured_rl.simulation.environments import Environment
from structured_rl.simulation.executors import InProcess
from structured_rl.simulation.learners import NAMES
from structured_rl.simulation.repaired import Repaired
from structured_rl.simulation.steps import make_algorithm, printed_step
from structured_rl.spec import algorithm
from structured_rl.spec.estimates import Counts


def drive(learner, mdp, steps, seed=0, choose=None):
    """Yield each state and action, before the learner hears the outcome."""
    environment, x = Environment(mdp, seed), 0
    for _ in range(steps):
        a = learner.play(x)
        yield x, a
        a = choose(x, a) if choose else a
        reward, y = environment.step(x, a)
        learner.update(x, a, reward, y)
        x = y


def learner_for(name, mdp, structure=None, **options):
    return make_learner(name, len(mdp.states), mdp.shape, structure=structure, **options)


def test_the_public_calls():
    learner = make_learner("del", states=2, actions=2, gamma=1, structure=None)
    learner.reset(1)
    assert learner.play(1) == learner.play(1) == 0
    learner.update(1, 0, 1, 1)
    assert learner.counts.plays == ((0, 0), (1, 0))
    learner.reset(0)
    assert (learner.t, learner.counts.plays) == (1, ((0, 0), (0, 0)))


@pytest.mark.parametrize("name", ["del", "del-un", "del-repaired"])
def test_rewards_of_every_numeric_kind_mean_the_same(name):
    learner = make_learner(name, np.int64(1), np.array([2]))
    for reward in 0.1, np.float32(0.1), np.float64(0.1), Fraction(1, 10), "1/10", True, np.True_, np.int8(1), 0, -0.0:
        learner.update(np.int64(0), np.int32(1), reward, np.uint8(0))
    assert learner.counts.tallies[0][1].kernel.r == Fraction(35, 100)
    assert type(learner.play(np.int64(0))) is int


@pytest.mark.parametrize(
    "outcome",
    [(0, 0, 2, 0), (0, 0, -0.1, 0), (0, 0, math.nan, 0), (0, 0, None, 0), (2, 0, 0, 0), (0, -1, 0, 0), (0, 0, 0, 0.5)],
)
def test_a_bad_outcome_is_refused_and_changes_nothing(outcome):
    learner = make_learner("del", 2, 2)
    with pytest.raises(InputError):
        learner.update(*outcome)
    assert (learner.t, learner.counts.plays) == (1, ((0, 0), (0, 0)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ucrl", 2, 2), "none of them"),
        (("del-lip", 2, 2), "needs a Lipschitz structure"),
        (("del", 0, 2), "positive integers"),
        (("del", 2, [2]), "1 numbers of actions for 2 states"),
        (("del", 2, 2, 0), "γ > 0"),
        (("del", 2, 2, 1, None, -1), "ζ cannot be negative"),
        (("del-repaired", 2, 2, 50), "has no option gamma"),
        (("del-repaired", 2, 2, 1, None, "1/10"), "has no option zeta"),
        (("del-repaired", 2, 2, 1, Lipschitz([0], [0, 1], 1, 1)), "places 1 states"),
        (("del", 2, 2, 1, lambda model: True), "given by constraints"),
    ],
)
def test_a_bad_learner_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        make_learner(*arguments)


PLANE = Lipschitz([(0, 0), ("1/50", "1/50"), (1, 0), (1, "1/30")], [0, 1], 2, 2)
RELEASED = [json.loads(line) for line in (Path(__file__).parent / "trajectories-1.jsonl").read_text().splitlines()]
"""Recorded with version 0.1.0: one digit for each action, and one letter for each phase."""
LETTERS = {"monotonize": "m", "estimate": "s", "exploit": "i", "explore": "r"}


@pytest.mark.parametrize("run", RELEASED, ids=lambda run: f"{run['learner']}-{run['model']}-{run['structure']}")
def test_a_seed_gives_the_trajectory_of_the_first_release(run):
    mdp, own = structured_rl.load(run["model"])
    structure = {None: None, "own": own, "plane": PLANE}[run["structure"]]
    learner = learner_for(run["learner"], mdp, structure, **run["options"])
    steps = [(str(a), LETTERS[learner.phase]) for _, a in drive(learner, mdp, len(run["actions"]), run["seed"])]
    assert steps == list(zip(run["actions"], run["phases"]))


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


@pytest.mark.parametrize("model", [name for name, example in CATALOGUE.items() if not example.parameters])
def test_learners_run_under_every_structure(model):
    mdp, structure = structured_rl.load(model)
    draws = Random(1)
    for name, zeta in ("del", "1/50"), ("del-repaired", None):
        learner, environment = learner_for(name, mdp, structure, zeta=zeta), Environment(mdp, 0)
        for x, a in mdp.pairs:
            for _ in range(draws.randrange(100, 120)):
                learner.update(x, a, *environment.step(x, a))
        for _ in drive(learner, mdp, 2):
            assert learner.phase in ("exploit", "explore")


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


@pytest.mark.parametrize("name", NAMES)
def test_memory_does_not_grow_with_time(name):
    """A pickled learner also goes on as the original does."""
    mdp, structure = structured_rl.load("two-cluster:2")
    learner, sizes = learner_for(name, mdp, None if name == "del" else structure), []
    for t, (x, a) in enumerate(drive(learner, mdp, 1000), 1):
        if t % 100 == 0:
            sizes.append(len(saved := pickle.dumps(learner)))
            assert pickle.loads(saved).play(x) == a
    assert max(sizes[5:]) < max(sizes[:5]) + 500
