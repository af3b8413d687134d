from types import SimpleNamespace

import numpy as np
import pytest

from examples.adapters import numpy_del
from structured_rl_check.conformance import Settings, conform
from tests.helpers import wrong_dels


@pytest.mark.parametrize(("plays", "declared"), [("del-un", "del"), ("del", "del-un")])
def test_a_right_del_that_declares_the_other_set_is_told_so(plays, declared):
    right = numpy_del.Un().del_action if plays == "del-un" else numpy_del.del_action
    (result,) = conform(SimpleNamespace(del_action=right, del_variant=declared), Settings(examples=0)).results
    assert f'del_variant = "{plays}"' in result.findings[0].cause


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("t = visits.sum()", "t = N.sum()", "t does not count the current step"), ("(1 + gamma)", "2", "γ is always 1")],
)
def test_a_mistake_in_del_is_named_when_it_gives_every_action(old, new, cause):
    (result,) = conform(wrong_dels.adapter("del-un", old, new), Settings(only=["*zeta*", "*rates*"])).results
    assert result.findings[0].cause == cause


def test_single_precision_is_given_no_cause():
    def discounted_values(transitions, rewards, discount):
        P, r, x = np.float32(transitions), np.float32(rewards), np.arange(len(rewards))
        policy = 0 * x
        for _ in range(30):
            v = np.linalg.solve(np.eye(len(x), dtype=np.float32) - np.float32(discount) * P[x, policy], r[x, policy])
            policy = (r + discount * P @ v).argmax(axis=1)
        return v

    (result,) = conform(SimpleNamespace(discounted_values=discounted_values), Settings(examples=2)).results
    assert [finding.cause for finding in result.findings] == [None]


def test_a_few_answers_name_no_cause():
    least = SimpleNamespace(gain=lambda _, rewards: min(rewards[0]))
    assert conform(least, Settings(only=["bandit"])).results[0].findings[0].cause is None
