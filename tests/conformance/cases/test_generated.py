"""The families that are there for one bug catch it on every seed, with no help from the fixed vectors."""

from types import SimpleNamespace

import numpy as np
import pytest

from examples.adapters import numpy_policy_iteration as howard
from tests.helpers.conformance import failed


def gain_after_splitting(rounds):
    """It takes the components that are left after so many rounds for end components, in which one moves at will."""

    def gain(transitions, rewards):
        P, r = np.array(transitions), np.array(rewards, float)
        kept = np.ones(r.shape, bool)
        for _ in range(rounds):
            reach = np.linalg.matrix_power(np.eye(len(r)) + (P * kept[..., None]).sum(axis=1), len(r)) > 0
            together = reach & reach.T
            kept &= (P * ~together[:, None]).sum(axis=2) == 0
        jumps = np.eye(len(r))[np.where(together, np.where(kept, r, 0).max(axis=1), -1).argmax(axis=1)]
        return howard.gain(np.concatenate([P, jumps[:, None]], axis=1), np.c_[r, np.zeros(len(r))])

    return SimpleNamespace(gain=gain)


@pytest.mark.parametrize("rounds", [1, 2, 3, 11, 12])
def test_nested_leaks_catch_a_cap_on_splitting(rounds):
    assert bool(failed(gain_after_splitting(rounds), only=["nested-leaks"])) == (rounds <= 11)
    assert bool(failed(gain_after_splitting(rounds), only=["leaky-component"])) == (rounds == 1)
    if rounds < 3 or rounds == 12:
        assert bool(failed(gain_after_splitting(rounds), only=["leaks-*"])) == (rounds < 3)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("margin", [0, 1e-11])
def test_mirrored_models_make_policy_iteration_cycle_unless_it_keeps_its_action(margin, seed):
    def discounted_values(transitions, rewards, discount):
        P, r, x = np.array(transitions), np.array(rewards), np.arange(len(rewards))
        policy = 0 * x
        for _ in range(300):
            v = np.linalg.solve(np.eye(len(x)) - discount * P[x, policy], r[x, policy])
            q = r + discount * P @ v
            q[x, policy] += margin * max(1, abs(v).max())
            if (policy == (policy := q.argmax(axis=1))).all():
                return v
        raise RuntimeError("more steps than there are policies")

    adapter = SimpleNamespace(discounted_values=discounted_values)
    assert bool(failed(adapter, seed=seed, only=[f"mirror*-{seed}-*"])) == (margin == 0)
