"""A confusing model's policy is judged at the pair that the model names."""

import pytest

import structured_rl as srl
from structured_rl.witness.flows import check_better_policy
from structured_rl.witness.proofs import Alternative, FalseProof
from tests.helpers.far_loop import FREE, LOOP, paying


def test_the_policy_plays_the_pair():
    with pytest.raises(FalseProof, match="no suboptimal pair of its policy"):
        check_better_policy(FREE.setting, [], Alternative(LOOP, paying(LOOP, "3/4"), (1, 1)))


def test_the_gain_is_that_of_the_pair_s_state():
    """g = 1/2. The policy goes from state 0 to either loop with equal chances, and the first loop earns 1/4."""
    rows = [[{0: 1}, {1: "1/2", 2: "1/2"}], [{1: 1}, {0: 1}], [{2: 1}, {0: 1}]]

    def check(mean):
        phi, psi = (srl.MDP(rows, [["1/2", 0], ["1/4", 0], [last, 0]]) for last in ("1/4", mean))
        return check_better_policy(
            srl.bounds(phi).problem.setting, [], Alternative((0, 1), {(2, 0): psi[2, 0]}, (1, 0, 0))
        )

    assert list(check("0.751")) == [(2, 0)]
    with pytest.raises(FalseProof, match="earns at most g"):
        check("3/4")
