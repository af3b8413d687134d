import random
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.display.report import Table, Title, as_text

HOSTILE = srl.Names(["<b>$x$</b>", "_y"], [["<script>", "&"], ["go"]])

NAMED = srl.MDP([[["1/2", "1/2"], ["1/4", "3/4"]], [[1, 0]]], [["1/2", "1/4"], [0]], HOSTILE)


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


def test_a_terminal_shows_cells_as_text_and_counts_the_rows_that_it_cuts():
    report = [Title("Title"), Table(["[red]"], [[":smile:"], ["b"], ["c"]]), "", "A note."]
    lines = as_text(report, limit=1).splitlines()
    assert lines == ["Title", "[red]", "─" * 7, ":smile:", "… and 2 more; --all shows them", "", "A note."]
