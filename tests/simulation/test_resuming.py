import json
import random
import sys
from functools import partial
from types import SimpleNamespace

import pytest

import structured_rl
from structured_rl import simulate
from structured_rl.formats.runs import read_runs
from tests.helpers.simulations import BANDIT, MODEL

SWEEP = '''
"""Each learner plays the worse arm until a late step, which it finds in another place."""
import sweep_helper


class Config:
    @property
    def until(self):
        return sweep_helper.UNTIL


class Base:
    def __init__(self, states, actions):
        self.t = 0

    def reset(self, x):
        pass

    def play(self, x):
        return int(self.t >= self.until())

    def update(self, x, a, reward, y):
        self.t += 1


config, plain, UNTIL = Config(), Config(), None
LEARNERS = {
    "object": type("A", (Base,), {"until": lambda self: plain.budget}),
    "comprehension": type("B", (Base,), {"until": lambda self: [UNTIL for _ in "x"][0]}),
    "property": type("C", (Base,), {"until": lambda self: config.until}),
    "module": type("D", (Base,), {"until": lambda self: sweep_helper.UNTIL}),
    "function": type("E", (Base,), {"until": lambda self: sweep_helper.until()}),
}
Named = LEARNERS["module"]
'''


@pytest.mark.parametrize("workers", [1, 2])
def test_a_sweep_is_right_wherever_its_setting_sits(workers, tmp_path, monkeypatch):
    (tmp_path / "sweep_helper.py").write_text("UNTIL = None\ndef until(): return UNTIL\n")
    (tmp_path / "sweep.py").write_text(SWEEP)
    monkeypatch.syspath_prepend(tmp_path)
    import sweep

    learners = sweep.LEARNERS | {"path": "sweep:Named"}
    try:
        for until, reused in (300, 0), (900, 0), (1996, 0), (300, len(learners)):
            sweep.UNTIL = sweep.plain.budget = sweep.sweep_helper.UNTIL = until
            done = simulate(BANDIT, learners=learners, steps=2000, seeds=2, workers=workers, resume=tmp_path / "kept")
            assert {run.regret for run in done.runs} == {until / 4}
            assert len(done.reused) == reused
    finally:
        del sys.modules["sweep"], sys.modules["sweep_helper"]


class Switching:
    """Plays the worse arm until some step, and counts the steps of all its runs."""

    steps_played = 0
    until = 10

    def __init__(self, states, actions, unused=None):
        self.t = 0

    def reset(self, x):
        pass

    def play(self, x):
        return int(self.t >= self.until)

    def update(self, x, a, reward, y):
        self.t += 1
        Switching.steps_played += 1


@pytest.fixture
def resumed(tmp_path, monkeypatch):
    """The regrets of runs of 100 steps, the seeds that were reused, and how many runs were really played."""

    def run(learner=Switching, seeds=3):
        monkeypatch.setattr(Switching, "steps_played", 0)
        done = simulate(BANDIT, learners={"mine": learner}, steps=100, seeds=seeds, workers=1, resume=tmp_path)
        regrets, reused = [run.regret for run in done.runs], [run.seed for run in done.reused]
        return SimpleNamespace(regrets=regrets, reused=reused, played=Switching.steps_played / 100, said=repr(done))

    return run


def test_kept_runs_cost_one_whole_replay_and_are_named(resumed, tmp_path):
    first, second, more = resumed(), resumed(), resumed(seeds=5)
    assert first.regrets == second.regrets == [2.5] * 3
    assert [(each.reused, each.played) for each in (first, second, more)] == [([], 3), ([1, 2], 1), ([1, 2], 3)]
    assert "mine reused 2 kept runs, of the seeds 1, 2" in second.said and "reused" not in first.said
    assert [read_runs(file)[0].regret for file in tmp_path.iterdir()] == [2.5] * 5


@pytest.mark.parametrize("swapped", [(99,), (9, 10)], ids=["the last action", "the order of two actions"])
def test_any_action_that_differs_runs_all_seeds_afresh(resumed, monkeypatch, swapped):
    resumed()
    monkeypatch.setattr(Switching, "play", lambda self, x: int(self.t >= 10) ^ (self.t in swapped))
    changed = resumed()
    assert (changed.reused, changed.played) == ([], 3) and "does not repeat its kept runs" in changed.said
    assert resumed().reused == [1, 2]


@pytest.mark.parametrize("seeds_between", [[0], [0, 1], [3, 4], [2, 3]])
def test_runs_of_two_settings_never_mix(resumed, monkeypatch, seeds_between):
    resumed()
    monkeypatch.setattr(Switching, "until", 20)
    resumed(seeds=seeds_between)
    assert resumed(seeds=5).regrets == [5] * 5
    monkeypatch.setattr(Switching, "until", 10)
    assert resumed(seeds=5).regrets == [2.5] * 5


def test_commands_that_shared_out_the_seeds_are_collected(resumed):
    resumed(seeds=[0, 1, 2]), resumed(seeds=[3, 4, 5])
    assert resumed(seeds=6).reused == [1, 2, 4, 5]


def test_a_learner_that_does_not_repeat_itself_is_never_reused(resumed, monkeypatch):
    unseeded = random.Random(0)
    monkeypatch.setattr(Switching, "play", lambda self, x: unseeded.randrange(2))
    assert [resumed().reused for _ in range(3)] == [[], [], []]


def test_options_tell_runs_apart_even_where_the_replay_cannot(resumed):
    assert [resumed(partial(Switching, unused=value)).reused for value in (1, 2, 1)] == [[], [], [1, 2]]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:50],
        lambda text: "[]",
        lambda text: json.dumps({"format": 1, "runs": []}),
        lambda text: text.replace('"5/2"', '"7/2"'),
        lambda text: text.replace('"5/2"', '"many"'),
    ],
)
def test_a_damaged_run_is_run_afresh(resumed, tmp_path, damage):
    resumed()
    (file,) = tmp_path.glob("*-1.json")
    file.write_text(damage(file.read_text()))
    again = resumed()
    assert (again.regrets, again.reused) == ([2.5] * 3, [2])
    assert resumed().reused == [1, 2]


def test_only_the_same_request_is_reused(tmp_path):
    def is_reused(model=MODEL, **options):
        options = {"learners": "del-lip", "steps": 10, "seeds": 2, "workers": 1} | options
        done = simulate(*model, resume=tmp_path, **options)
        assert done == simulate(*model, **options)
        return bool(done.reused)

    assert not any([is_reused(), is_reused(steps=11), is_reused(gamma=2), is_reused(start=1)])
    assert not is_reused(learners={"del-lip": "del-un"})
    assert not is_reused((MODEL[0], structured_rl.Lipschitz([0, 0, 1, 1], [0, 1], 2, 2)))
    assert is_reused(structured_rl.load("two-cluster"))
