import gc
import math
import tracemalloc
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from random import Random

import numpy as np
import pytest

import structured_rl
from structured_rl import MDP, InputError, Lipschitz, make_learner
from structured_rl.exact.functions import log
from structured_rl.models.catalogue import CATALOGUE
from structured_rl.simulation.contenders import NAMES
from structured_rl.simulation.environments import Environment
from structured_rl.simulation.executors import InProcess
from structured_rl.simulation.repaired import Repaired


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
        (("del-repaired", 2, 2, 1, Lipschitz([0], [0, 1], 1, 1)), "places 1 states"),
        (("del", 2, 2, 1, lambda model: True), "given by constraints"),
    ],
)
def test_a_bad_learner_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        make_learner(*arguments)


PLANE = Lipschitz([(0, 0), ("1/50", "1/50"), (1, 0), (1, "1/30")], [0, 1], 2, 2)


@pytest.mark.parametrize(
    ("name", "model", "structure", "options", "phases"),
    [
        ("del-un", "two-cluster", None, {}, 3),
        ("del-un", "two-cluster:2", None, {"gamma": "1/100", "zeta": "1/10"}, 3),
        ("del-un", "river-swim:4", None, {}, 3),
        ("del-lip", "two-cluster:6", "own", {"zeta": 0}, 3),
        ("del-lip", "two-cluster", PLANE, {"gamma": "1/100", "zeta": "1/20"}, 3),
        ("del-lip", "lipschitz-bandit", "own", {"gamma": "1/100", "zeta": 0}, 3),
        ("del", "two-cluster:2", None, {"zeta": "1/20"}, 4),
        ("del", "bandit:0,1/4,1", None, {}, 4),
    ],
)
def test_a_shortcut_never_changes_a_decision(name, model, structure, options, phases):
    mdp, own = structured_rl.load(model)
    learner, seen = learner_for(name, mdp, own if structure == "own" else structure, **options), Counter()
    for x, a in drive(learner, mdp, 700):
        seen["shortcut"] += learner._decision is None
        decision = learner.step(learner.counts, x, learner.t)
        assert (learner.phase, a) == (decision.phase, decision.action)
        seen[decision.phase] += 1
    assert seen.pop("shortcut") > 300 * (model != "river-swim:4")
    assert len(seen) >= phases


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


def test_shortcuts_follow_a_history_that_the_learner_did_not_choose():
    mdp = MDP([[[1, 0], ["1/2", "1/2"], [0, 1]], [["1/10", "9/10"]]], [[{0: "1/2", "1/3": "1/2"}, 0, "1/9"], [1]])
    draws, learner = Random(0), learner_for("del", mdp, zeta="1/50")
    for x, a in drive(learner, mdp, 400, choose=lambda x, a: draws.randrange(mdp.shape[x])):
        assert a == learner.step(learner.counts, x, learner.t).action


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
    mdp, structure = structured_rl.load("two-cluster:2")
    steps = drive(learner_for(name, mdp, None if name == "del" else structure), mdp, 4000)
    sizes = []
    for t, _ in enumerate(steps, 1):
        if t == 3000:
            tracemalloc.start()
        if t in (3100, 3400, 3700, 4000):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    # A leak shows in every window. A table of the interpreter that happens to be resized shows in only one.
    assert min(after - before for before, after in pairwise(sizes)) < 300 * 40
