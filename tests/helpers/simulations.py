"""Learners, models and short runs that the tests of simulating share."""

from matplotlib.figure import Figure

import structured_rl
import structured_rl as srl
from structured_rl import make_learner, simulate
from structured_rl.search.structured import membership
from structured_rl.simulation.environments import Environment
from structured_rl.simulation.executors import InProcess
from structured_rl.witness.membership import Membership

DICE = "tests.helpers.outsiders:Dice"

QUITTING = "tests.helpers.outsiders:Quitting"

WORSE_ARM = "tests.helpers.outsiders:Dice(favourite=0)"

MODEL = structured_rl.load("two-cluster")


BANDIT, _ = structured_rl.load("bandit:1/4,1/2")


STRUCTURE = srl.Lipschitz([0], [0, 1], 1, 1)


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


def simulated(mdp=BANDIT, structure=None, learners=WORSE_ARM):
    return simulate(mdp, structure, learners=learners, steps=40, seeds=2, executor=InProcess())


def drawn(simulation, **options):
    """The last height of each line, by its label."""
    axes = Figure().subplots()
    assert simulation.plot(axes, **options) is axes
    return {line.get_label(): line.get_ydata()[-1] for line in axes.lines}


def leave_membership_open(monkeypatch):
    monkeypatch.setattr(membership, "membership", lambda *arguments: Membership(None, "the search failed"))
