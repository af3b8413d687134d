import time
from types import SimpleNamespace

from structured_rl_check.conformance import Settings, conform


def test_a_hang_in_this_process_is_interrupted_and_then_given_up():
    (outcome,) = conform(SimpleNamespace(gain=lambda *_: time.sleep(60)), Settings(timeout=0.1)).results
    assert [failure.kind for failure in outcome.failures] == ["hang"]
    assert len(outcome.not_judged["not run, after 4 hangs or crashes"]) > 100
