import pytest

import structured_rl
from structured_rl import MDP, NotApplicable, simulate
from structured_rl.formats.runs import results_document, write_csv
from tests.helpers.simulations import STRUCTURE, WORSE_ARM, leave_membership_open, simulated


def test_records_hold_each_curve():
    records = simulated().records()
    assert all(row["regret"] == row["step"] / 4 for row in records)
    assert [row for row in records if row["step"] == 40] == [
        {"learner": WORSE_ARM, "seed": seed, "step": 40, "regret": 10} for seed in (0, 1)
    ]


def test_a_model_with_no_regret_has_records_but_no_plot():
    done = simulated(MDP([[[1, 0]], [[0, 1]]], [[0], [1]]))
    assert [row["regret"] for row in done.records()] == [None, None]
    with pytest.raises(NotApplicable, match="nothing to plot"):
        done.plot()


def test_displays_name_the_reward_law():
    deterministic = simulated(MDP([[[1], [1]]], [[{"1/4": 1}, {"1/2": 1}]]))
    for done, law in (simulated(), "Bernoulli rewards"), (deterministic, "deterministic rewards"):
        assert law in repr(done) and law in done._repr_html_()


def test_undecided_steps_are_in_every_report(tmp_path, monkeypatch):
    leave_membership_open(monkeypatch)
    mdp, _ = structured_rl.load("bandit:1,0")
    done = simulate(mdp, STRUCTURE, learners="del", steps=30, seeds=1, trace=tmp_path / "trace.jsonl")
    count = (tmp_path / "trace.jsonl").read_text().count('"undecided"')
    assert count > 0
    assert f"explored on {count} of its 30 steps with a membership test or a search undecided" in repr(done)
    assert results_document("", mdp, done.runs, "")["runs"][0]["undecided"] == count
    write_csv(done.runs, tmp_path / "runs.csv")
    assert (tmp_path / "runs.csv").read_text().endswith(f",{count}\n")
