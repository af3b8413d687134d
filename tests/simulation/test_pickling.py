import pickle
import sys
import threading

from structured_rl import simulate
from structured_rl.simulation.pickling import can_be_sent, pickled
from tests.helpers.outsiders import Dice
from tests.helpers.simulations import MODEL


def test_a_learner_that_cannot_leave_this_process_runs_in_it():
    lock = threading.Lock()
    done = simulate(
        *MODEL, learners=lambda states, actions: lock and Dice(states, actions), steps=5, seeds=2, workers=2
    )
    assert len(done.runs) == 2
    assert "used one process" in repr(done)


def test_a_copy_has_the_settings_that_were_changed_in_the_users_module(tmp_path, monkeypatch):
    (tmp_path / "tuned.py").write_text("RATE = 1\ndef rate(): return RATE\n")
    monkeypatch.syspath_prepend(tmp_path)
    import tuned

    tuned.RATE = 2
    sent = pickled(tuned.rate)
    del sys.modules["tuned"]
    assert pickle.loads(sent)() == 2


CACHED = """
import functools
RATE = 1

@functools.cache
def total(n):
    return RATE + total(n - 1) if n else 0

class Tuned:
    @functools.lru_cache(maxsize=2)
    def rate(self):
        return RATE

class Named:
    def __reduce__(self):
        return "named"

named = Named()
"""


def test_cached_functions_go_by_value_too_and_nothing_goes_by_name(tmp_path, monkeypatch):
    (tmp_path / "cached.py").write_text(CACHED)
    monkeypatch.syspath_prepend(tmp_path)
    import cached

    cached.RATE = 2
    sent = pickled([cached.total, cached.Tuned, cached.Tuned().rate])
    assert not can_be_sent(cached.named)
    del sys.modules["cached"]
    total, Tuned, rate = pickle.loads(sent)
    assert (total(3), Tuned().rate(), rate()) == (6, 2, 2)
