"""What a researcher types first in a notebook."""

import copy
import math
import random
import re
from fractions import Fraction
from fractions import Fraction as F
from pathlib import Path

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


def test_ends_gains_and_regrets_are_plain_fractions():
    bandit = srl.MDP([[[1], [1]]], [["1/2", "1/4"]])
    done = srl.simulate(bandit, learners=["del-un"], steps=4, seeds=1)
    results = srl.bounds(bandit).K_unstructured.lower, srl.solve(bandit).gain[0], done.regret("del-un").mean
    assert {type(result) for result in results} == {Fraction}
    assert results[1:] == (Fraction(1, 2), Fraction(done.runs[0].counts[0][1], 4))


def test_a_solution_is_shown_with_the_names_of_its_model():
    mdp = srl.MDP([[[1], [1]]], [["1/2", "1/4"]], srl.Names(["home"], [["1", "2"]]))
    cells = re.findall(r"<td[^>]*>(.*?)</td>", srl.solve(mdp)._repr_html_())
    assert cells == ["home", "0", "1", "2: 1/4"]
    assert repr(srl.solve(mdp)).endswith("policy (1)>")


def test_a_slip_in_calling_simulate_is_named():
    with pytest.raises(srl.InputError, match="learners="):
        srl.simulate(NAMED, ["del-un"])
    with pytest.raises(TypeError, match="load returns the pair"):
        srl.simulate(srl.load("bandit"))
    with pytest.raises(KeyError, match="del-un"):
        srl.simulate(NAMED, learners=["del-un"], steps=4, seeds=1).regret("del")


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


def test_displays_are_short_and_name_the_reward_law():
    draw = random.Random(0)
    weights = [[[draw.random() for _ in range(10)] for _ in "ab"] for _ in range(10)]
    with pytest.warns(srl.RowsChanged):
        mdp = srl.MDP(weights, [[draw.random() for _ in "ab"] for _ in range(10)], normalize=True)
    assert repr(mdp) == "<MDP with 10 states, 20 pairs and Bernoulli rewards>"
    assert len(repr(srl.solve(mdp))) < 150 and len(repr(srl.bounds(mdp))) < 300
    for shown in repr(srl.bounds(mdp)), srl.bounds(mdp)._repr_html_(), mdp._repr_html_():
        assert "Bernoulli rewards" in shown
    assert "mean rewards alone" in srl.solve(mdp)._repr_html_()
    assert "deterministic rewards" in repr(srl.bounds(srl.MDP([[[1], [1]]], [[{F(1, 2): 1}, {F(1, 4): 1}]])))


def test_names_stay_text_in_a_table():
    outside = srl.bounds(NAMED, srl.LinearConstraints([({srl.Mean((0, 0)): 1}, "=", 0)]))
    assert "&lt;script&gt;" in NAMED._repr_html_()
    for shown in NAMED._repr_html_(), outside._repr_html_():
        assert "<script>" not in shown and "<b>$" not in shown and "$x$" not in shown


def test_a_long_table_is_cut():
    shown = srl.load("two-cluster:12")[0]._repr_html_()
    assert shown.count("<tr>") == 21 and "and 4 more rows" in shown


def test_the_example_notebook_runs(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    stored = nbformat.read(Path(__file__).parents[1] / "examples" / "regret-against-the-bound.ipynb", as_version=4)
    fresh = nbclient.execute(copy.deepcopy(stored), cwd=str(tmp_path))

    def outputs(notebook):
        return [output for cell in notebook.cells for output in cell.get("outputs", [])]

    def printed(notebook):
        return [output.text for output in outputs(notebook) if output.get("name") == "stdout"]

    assert printed(fresh) == printed(stored) != []
    kinds = [kind for output in outputs(fresh) for kind in output.get("data", {})]
    assert (kinds.count("image/png"), kinds.count("text/html")) == (1, 4)
