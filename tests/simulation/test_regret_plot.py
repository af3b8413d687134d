import math
from fractions import Fraction

import pytest
from matplotlib.figure import Figure

import structured_rl
from structured_rl import MDP, InputError, Simulation, simulate
from structured_rl.formats.runs import Run
from tests.helpers.outsiders import Dice
from tests.helpers.simulations import BANDIT, DICE, WORSE_ARM, drawn, simulated

K_BANDIT = 0.25 / (0.25 * math.log(0.5) + 0.75 * math.log(1.5))
"""δ / kl(1/4, 1/2), the constant of Lai and Robbins."""


def test_the_plot_shows_the_regret_and_one_lower_bound():
    expected = {"Dice(favourite=0)": 10, "asymptotic lower bound: 1.91 log T": K_BANDIT * math.log(40)}
    assert drawn(simulated()) == pytest.approx(expected, rel=1e-5)
    assert list(drawn(simulated(), bounds=False)) == ["Dice(favourite=0)"]
    assert list(drawn(simulated(), labels={WORSE_ARM: "mine", "K_unstructured": "K"})) == ["mine", "K"]
    with pytest.raises(InputError, match="misspelt"):
        drawn(simulated(), labels={"misspelt": "mine"})


def test_the_papers_upper_bound_is_drawn_on_request():
    """K_un = 2 (H + 1)² / δ."""
    lines = drawn(simulated(), upper_bounds=True)
    assert lines["K_un, an upper bound on K: 8 log T"] == pytest.approx(8 * math.log(40))


def test_under_a_structure_the_bound_is_the_structured_one():
    """With known rewards, a bandit has nothing to learn."""
    known_rewards = structured_rl.KnownRewards(BANDIT.rewards)
    assert drawn(simulated(BANDIT, known_rewards)) == {"Dice(favourite=0)": 10, "asymptotic lower bound: 0 log T": 0}


def test_of_a_wide_interval_the_lower_end_is_drawn():
    queue, _ = structured_rl.load("queue")
    known = structured_rl.bounds(queue)
    lower = known.K_unstructured.lower
    _, (label, height) = drawn(simulated(queue), bounds=known).items()
    assert height == pytest.approx(float(lower) * math.log(40))
    assert "proved lower end" in label and lower * 0.99 < float(label.split()[3]) <= lower
    with pytest.raises(InputError, match="another model"):
        drawn(simulated(), bounds=known)


def test_a_missing_bound_is_explained_in_the_plot():
    axes = simulated(MDP([[[1], [1]]], [[{2: 1}, {3: 1}]])).plot(Figure().subplots())
    assert axes.get_legend().get_title().get_text().startswith("No lower bound: ")


def test_names_stay_text():
    name = r"_<b>$\notacommand$"
    done = simulated(learners={name: Dice})
    axes = done.plot(Figure().subplots())
    axes.figure.draw_without_rendering()
    assert len(axes.get_legend().get_texts()) == 2
    assert "_&lt;b&gt;" in done._repr_html_()


def straight_run(seed, regret, learner="a", steps=(10,)):
    return Run(learner, seed, 10, Fraction(regret), ((10,),), None, None, tuple((t, regret * t / 10) for t in steps))


@pytest.mark.parametrize(("band", "ends"), [("range", (9, 11)), ("confidence", (10 - 2.4841, 10 + 2.4841))])
def test_the_band_is_the_range_or_students_interval(band, ends):
    """The deviation is 1, and tables give t = 4.3027 for two degrees of freedom."""
    axes = Simulation([straight_run(seed, 9 + seed) for seed in range(3)]).plot(Figure().subplots(), band=band)
    heights = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx(ends, abs=1e-3)


@pytest.mark.parametrize(
    ("log_regret", "other", "scale"),
    [(False, 1000, "linear"), (True, 2, "log"), (None, 2, "linear"), (None, 99, "log")],
)
def test_the_axis_is_logarithmic_on_request_or_where_a_line_would_be_flat(log_regret, other, scale):
    runs = [straight_run(0, 1), straight_run(0, other, "b"), straight_run(0, 0, "c")]
    assert Simulation(runs).plot(Figure().subplots(), log_regret=log_regret).get_yscale() == scale


def test_curves_that_were_recorded_at_other_steps_are_averaged_where_they_meet():
    runs = [straight_run(0, 10, steps=(2, 5, 10)), straight_run(1, 20, steps=(4, 5, 10))]
    (line,) = Simulation(runs).plot(Figure().subplots()).lines
    assert line.get_xydata().tolist() == [[5, 7.5], [10, 15]]


def test_learners_that_ignore_the_structure_of_the_bound_are_named():
    def note(model, *learners):
        done = simulate(*structured_rl.load(model), learners=learners, steps=2, seeds=1, workers=1)
        return " ".join(done.plot(Figure().subplots()).get_legend().get_title().get_text().split())

    assert note("linear", "del", "del-un", "del-repaired").endswith("structure: del-un, del-repaired.")
    assert note("two-cluster", "del-lip", "del-tight", DICE).endswith("structure: del-tight, Dice.")
    assert note("two-cluster", "del(structure=None)").endswith("structure: del(structure=None).")
    assert note("bandit", "del-un", DICE) == note("two-cluster", "del-repaired") == ""


def test_the_bound_is_drawn_only_for_a_start_in_the_closed_class():
    """From state 0 a learner can stay there and lose nothing. In state 1 it faces a bandit with K = 1.91."""
    mdp = MDP([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [["1/2", 0], ["1/2", "1/4"]])
    outside, inside = (simulate(mdp, learners=["del-un"], steps=5, seeds=1, start=x) for x in (0, 1))
    assert list(drawn(outside)) == ["del-un"]
    assert "start=1" in outside.plot(Figure().subplots()).get_legend().get_title().get_text()
    assert "asymptotic lower bound: 1.91 log T" in drawn(inside)
