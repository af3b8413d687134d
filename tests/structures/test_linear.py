from fractions import Fraction as F

import numpy as np
import pytest

import structured_rl as srl
from structured_rl.spec.structure import violation

PHI = srl.MDP([[[0, 1]], [["1/2", "1/2"]]], [["1/2"], ["1/4"]])


def test_linear_features():
    features = [[[1, 0], [0, 1]], [["1/2", "1/2"], [1, 0]]]
    rows, means = [[[1, 0], [0, 1]], [["1/2", "1/2"], [1, 0]]], [[0, "1/2"], ["1/4", 0]]
    other_rows, other_means = [rows[0], rows[0]], [[0, "1/2"], ["1/4", "1/9"]]
    models = [srl.MDP(rows, means), srl.MDP(other_rows, means), srl.MDP(rows, other_means)]
    for part, expected in ("both", [1, 0, 0]), ("rewards", [1, 1, 0]), ("transitions", [1, 0, 1]):
        assert [violation(mdp, srl.LinearInFeatures(features, part)) is None for mdp in models] == expected


def test_linear_transitions_are_equalities():
    """The structure asks that both states have the same law. Each next state's condition fails on either side."""
    alike = srl.LinearInFeatures([[[1]], [[1]]], "transitions")
    assert [condition.holds(PHI) for condition in alike.conditions(PHI)] == [False, False]


def queue_rows(states, arrival, service):
    """A step is an arrival, a service or neither. Action 1 admits."""

    def row(jobs, admit):
        chances = [F(0)] * states
        chances[min(jobs + admit, states - 1)] += arrival
        chances[max(jobs - 1, 0)] += service
        chances[jobs] += 1 - arrival - service
        return chances

    return [[row(jobs, 0), row(jobs, 1)] for jobs in range(states)]


def test_a_mixture_holds_the_queues_of_any_rates_and_no_others():
    def holds(rows, bases):
        return violation(srl.MDP(rows, [[0, 0]] * 3), srl.LinearMixture(bases)) is None

    arrival, service, idle = (queue_rows(3, *rates) for rates in [(1, 0), (0, 1), (0, 0)])
    busy, slow = queue_rows(3, F(1, 3), F(2, 3)), queue_rows(3, F(1, 5), F(1, 2))
    assert holds(busy, [arrival, service]) and not holds(slow, [arrival, service])
    assert holds(slow, [arrival, service, idle]) and holds(slow, [arrival, arrival, service, idle])
    assert not holds([*slow[:2], busy[2]], [arrival, service, idle])
    assert not holds([[[0, 0, 1], slow[0][1]], *slow[1:]], [arrival, service, idle])


def test_a_basis_may_be_any_table_of_numbers():
    """The weights are 1 and −1/6, and the second table only moves mass."""
    even, drift = np.full((2, 1, 2), 0.5), [[{}], [{0: 1, "1": -1}]]
    structure = srl.LinearMixture([even, drift])
    assert violation(srl.MDP([[[0.5, 0.5]], [["1/3", "2/3"]]], [[0], [0]]), structure) is None
    assert violation(srl.MDP([[["1/3", "2/3"]], [[0.5, 0.5]]], [[0], [0]]), structure)


@pytest.mark.parametrize(
    ("bases", "cause"),
    [
        ([], "at least one basis"),
        ([[[[1, 0, 0]], [[1, 0]]]], "basis 0: a row has 3 entries for 2 states"),
        ([[[{2: 1}], [{0: 1}]]], "basis 0: next state 2"),
        ([[[{0: 1, "0": 1}], [{0: 1}]]], "twice"),
        ([PHI.transitions, [[[1]]]], "basis 1 must have one entry"),
        (PHI.transitions, "basis 0: a row must be a list"),
    ],
)
def test_a_bad_mixture_is_refused(bases, cause):
    with pytest.raises(srl.InputError, match=cause):
        srl.LinearMixture(bases).conditions(PHI)
