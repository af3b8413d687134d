"""The built-in communicating models, against their definitions."""

from fractions import Fraction as F

import pytest

import structured_rl as srl


def model(name):
    return srl.load(name)[0]


@pytest.mark.parametrize(("states", "actions", "branching"), [(1, 1, 1), (5, 1, 1), (6, 2, 2), (40, 2, 2), (4, 3, 4)])
def test_garnets_are_sparse_and_communicating(states, actions, branching):
    for seed in range(10):
        mdp = model(f"garnet:{states},{actions},{branching},{seed}")
        assert mdp.shape == (actions,) * states and srl.is_communicating(mdp)
        assert all(len(mdp[z].p) == branching and set(mdp[z].q) == {0, 1} for z in mdp.pairs)


def test_the_seed_decides_a_garnet():
    assert model("garnet") == model("garnet:6,2,2,0") != model("garnet:6,2,2,1")


@pytest.mark.parametrize("states", [2, 6, 20])
def test_the_queue_has_the_gain_of_its_best_threshold(states):
    def gain(threshold):
        masses = [F(2, 3) ** jobs for jobs in range(threshold + 1)]
        means = [F(1, 2) + F(2, 5) * (jobs < threshold) - F(jobs, 2 * states) for jobs in range(threshold + 1)]
        return sum(mass * mean for mass, mean in zip(masses, means)) / sum(masses)

    mdp = model(f"queue:{states}")
    assert srl.is_communicating(mdp) and not srl.is_ergodic(mdp)
    assert set(srl.solve(mdp).gain) == {max(map(gain, range(states)))}


def test_the_gridworld_slips_sideways_and_restarts():
    mdp = model("gridworld")
    assert mdp.shape == (4,) * 9 and srl.is_communicating(mdp)
    assert mdp[4, 0].p == {1: F(4, 5), 3: F(1, 10), 5: F(1, 10)}
    assert mdp[0, 2].p == {0: F(9, 10), 3: F(1, 10)}
    assert mdp[8, 1].p == {0: 1}
    assert {x for x, a in mdp.pairs if mdp[x, a].r} == {8}


@pytest.mark.parametrize("name", ["garnet:3,2,4", "garnet:3,0", "garnet:0", "queue:1", "gridworld:1", "gridworld:27"])
def test_a_bad_size_is_refused(name):
    with pytest.raises(srl.InputError, match=r"needs|limited"):
        model(name)
