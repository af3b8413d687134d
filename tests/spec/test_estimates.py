from dataclasses import FrozenInstanceError
from fractions import Fraction

import pytest

from structured_rl.simulation.steps import printed_step
from structured_rl.spec.estimates import Counts, empirical_model
from tests.helpers.counts import bandit_counts


def test_counts_are_values():
    start = Counts.start((2, 3, 1))
    counts = start.after(1, 1, Fraction(1, 3), 2).after(1, 1, Fraction(1), 0).after(1, 1, Fraction(1), 2)
    assert (start.plays, counts.plays, counts.visits(1)) == (
        ((0, 0), (0, 0, 0), (0,)),
        ((0, 0), (0, 3, 0), (0,)),
        (0, 4, 0),
    )
    assert Counts.start([1] * 300).visits(299)[299] == 1
    phi = empirical_model(counts)
    assert (phi[1, 1].p, phi[1, 1].q) == (
        {0: Fraction(1, 3), 2: Fraction(2, 3)},
        {Fraction(1, 3): Fraction(1, 3), 1: Fraction(2, 3)},
    )
    assert (phi.transitions[0][0], phi[0, 0].r) == ((Fraction(1, 3),) * 3, 0)
    means = Counts.start([1], means_only=True).after(0, 0, Fraction(1, 3), 0).after(0, 0, Fraction(1), 0)
    assert empirical_model(means)[0, 0].q == {0: Fraction(1, 3), 1: Fraction(2, 3)}
    decision = printed_step("del-un")(bandit_counts((200, 180), (30, 3)), 0, 231)
    for record in counts, counts.tallies[0][0], decision, decision.restriction, decision.feasible:
        with pytest.raises(FrozenInstanceError):
            record.plays = 0
