import math
from fractions import Fraction as F

import pytest
from matplotlib.figure import Figure

import structured_rl as srl

HOSTILE = srl.Names(["<b>$x$</b>", "_y"], [["<script>", "&"], ["go"]])

NAMED = srl.MDP([[["1/2", "1/2"], ["1/4", "3/4"]], [[1, 0]]], [["1/2", "1/4"], [0]], HOSTILE)


def test_a_constant_acts_as_a_number():
    """Lai and Robbins: K = (1/4) / KL(1/4, 1/2) = 1.91114."""
    found = srl.bounds(srl.MDP([[[1], [1]]], [["1/2", "1/4"]]), srl.Unimodal())
    assert found.K_unstructured * math.log(100) == pytest.approx(1.9111391 * math.log(100))
    assert f"{found.K_unstructured:.3f}" == f"{found.K_structured:.3f}" == "1.911"
    assert found.K_structured < found.K_un == 8 and found.K_un / 4 >= found.K_structured
    with pytest.raises(srl.Undecided):
        _ = found.K_structured <= found.K_unstructured
    assert srl.not_provably_greater(found.K_structured, found.K_unstructured)


def test_records_are_plain_rows():
    rows = srl.bounds(srl.MDP([[[1], [1]]], [["1/2", "1/4"]])).records()
    ends = {"constant": "K_un", "lower": 8, "upper": 8}
    assert rows[0] == ends | {"rewards": "Bernoulli rewards", "reason": None, "warning": None}
    assert "rounding" in srl.bounds(srl.MDP([[[1], [1]]], [[F(1, 10**9), 0]])).records()[0]["warning"]
    assert (rows[1]["lower"], rows[1]["reason"]) == (None, "the model has no Lipschitz structure")
    assert {type(value) for row in rows for value in row.values()} == {str, float, type(None)}


def test_bounds_draw_on_the_given_axes():
    axes = Figure().subplots()
    assert srl.bounds(NAMED).plot(axes) is axes
    assert [line.get_label().split()[0] for line in axes.lines] == ["K_un", "K_unstructured"]
    assert axes.lines[0].get_ydata()[0] == float(srl.bounds(NAMED).K_un.rates[0][1])
    assert [label.get_text() for label in axes.get_xticklabels()] == [r"<b>\$x\$</b>, &"]
    gains = srl.bounds(srl.MDP([[[1, 0]], [[0, 1]]], [[0], [1]])).plot(Figure().subplots())
    assert [bar.get_height() for bar in gains.patches] == [0, 1]


def test_the_reward_law_is_that_of_the_closed_class():
    found = srl.bounds(srl.MDP([[[0, 1]], [[0, 1], [0, 1]]], [[-1], ["9/10", "1/2"]]))
    assert found.records()[0]["rewards"] == "Bernoulli rewards"
    assert "for Bernoulli rewards" in found._repr_html_()


def test_slips_in_stating_a_structure_are_named():
    bandit = srl.MDP([[[1], [1]]], [["1/2", "1/4"]])
    with pytest.raises(srl.InputError, match="not its class"):
        srl.bounds(bandit, srl.LinearMixture)
    with pytest.raises(srl.InputError, match=r"Tied\(\[\["):
        srl.Tied([(0, 0), (0, 1)])
    with pytest.raises(srl.InputError, match=r"\(K, S, A, S\)"):
        srl.LinearMixture([[[1], [1]]])
    cycle = srl.MDP([[[0, 1]], [[1, 0]]], [[0], [1]])
    staying = srl.LinearMixture([[[[1, 0]], [[0, 1]]]])
    assert "some basis leads" in srl.bounds(cycle, staying).reasons["K_structured"]
