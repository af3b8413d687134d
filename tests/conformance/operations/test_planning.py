from types import SimpleNamespace

from tests.helpers.conformance import failed


def test_a_bias_of_any_optimal_policy_is_right_and_gaps_follow_it():
    """Both states may stay for 1/2, so h = (0, c) solves the equation for every c from 1/2 on."""
    settings = {"only": ["equal-classes"]}
    other = {"bias": lambda *_: [0, 1 / 2], "gaps": lambda *_: [[0, 0], [0, 0]]}
    higher = {"bias": lambda *_: [7, 9], "gaps": lambda *_: [[1.5, 0], [0, 1.5]]}
    assert failed(SimpleNamespace(**other), **settings) == []
    assert failed(SimpleNamespace(**higher), **settings) == []
    assert failed(SimpleNamespace(bias=higher["bias"], gaps=other["gaps"]), **settings) == ["gaps/equal-classes"]
