from fractions import Fraction as F

from structured_rl.spec.structure import (
    AnyOf,
    Close,
    Linear,
    Mean,
    NextState,
    Reward,
    Unstructured,
    coordinate,
    violation,
)
from tests.helpers.worked_models import MODEL


def test_coordinates():
    assert [coordinate(MODEL, name) for name in (Mean((0, 1)), NextState((1, 0), 1), Reward((0, 1), F(1, 2)))] == [
        F(1, 4),
        F(3, 4),
        F(1, 2),
    ]


def test_a_reward_without_a_law_counts_as_certain():
    assert [coordinate(MODEL, Reward((1, 0), F(value))) for value in (8, 1)] == [1, 0]


def test_conditions_hold_on_their_boundary():
    """2 · 3/4 − 1/2 = 1, and the two rows are 1/2 apart."""
    terms, bounds = {Mean((0, 0)): F(2), NextState((0, 0), 0): F(-1)}, [F(99, 100), F(1), F(101, 100)]
    assert [Linear(terms, bound, "").holds(MODEL) for bound in bounds] == [False, True, True]
    assert [Linear(terms, bound, "", equality=True).holds(MODEL) for bound in bounds] == [False, True, False]
    assert [Close((0, 0), (1, 0), bound / 2, "").holds(MODEL) for bound in bounds] == [False, True, True]


def test_a_union_needs_all_of_one_piece():
    true, false = Linear({}, F(0), ""), Linear({}, F(-1), "")
    assert AnyOf([[false], [true, true]], "").holds(MODEL)
    assert not AnyOf([[false], [true, false]], "").holds(MODEL)


def test_violation():
    assert violation(MODEL, None) is violation(MODEL, Unstructured()) is violation(MODEL, lambda _: True) is None
    assert "predicate" in violation(MODEL, lambda _: False)
