import json
from pathlib import Path
from random import Random

import pytest

import structured_rl
from structured_rl import InputError, Lipschitz, make_learner
from structured_rl.formats.examples.catalogue import CATALOGUE
from structured_rl.simulation.environments import Environment
from tests.helpers.simulations import drive, learner_for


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


@pytest.mark.parametrize("name", ["del", "del-tight"])
def test_the_estimate_of_a_decision_is_a_model_as_users_know_it(name):
    assert repr(make_learner(name, 1, 2).decision(0).restriction.model) == "MDP([[['1'], ['1']]], [['0', '0']])"
