"""What a bound reports about its proof, on proofs that are worked by hand."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.exact.distributions import Vector
from structured_rl.formats.examples.classic import bandit
from structured_rl.witness.bound import Bound
from structured_rl.witness.proofs import CoveringProof
from tests.helpers.far_loop import BACK, FREE, LOOP, OUT, PROOF, paying

ARM, OTHER = (0, 1), (0, 2)


def covering(means, rates, structure=None):
    problem = srl.bounds(bandit(means), structure).problem
    return Bound(problem, "K_lip" if structure else "K_un", CoveringProof(rates, [F(0)] * len(rates), {}))


def test_a_flow_adds_its_travel():
    """The gaps of OUT, LOOP and BACK are 1, 1/4 and 0, since h* = (1/2, 0)."""
    bound = Bound(FREE, "K_unstructured", replace(PROOF, lower_potential=Vector([F(1, 100), F(0)])))
    assert (bound.rates, bound.travel) == (((srl.INFINITY, 3), (8, 3)), ((0, 1), (0, 0)))
    assert [bound.share(z) for z in (OUT, LOOP, BACK)] == [F(3, 5), F(2, 5), 0]
    assert bound.potential == (F(1, 100), 0)
    assert bound.confusing_models() == [(LOOP, FREE.mdp.changed(paying(LOOP, "3/4")))]
    longer = Bound(FREE, "K_unstructured", replace(PROOF, travel={OUT: F(6), BACK: F(5)}))
    assert (longer.upper, longer.share(OUT)) == (10, F(4, 5))


def test_negligible_rates():
    """An upper end of 5 neglects a cost of 5e-6. A pair without a gap is judged by its rate."""
    bound = Bound(FREE, "K_unstructured", PROOF)
    assert not any(map(bound.is_negligible, [OUT, LOOP, BACK]))
    for cost, negligible in (F(5, 10**6), True), (F(49, 10**7), True), (F(51, 10**7), False):
        bound.proof = replace(PROOF, rates={LOOP: 3 * cost}, travel={LOOP: cost, BACK: cost})
        assert [bound.is_negligible(z) for z in (OUT, LOOP, BACK)] == [True, negligible, negligible]


def test_a_covering_program_neglects_only_zeros():
    bound = covering(["1/2", "1/4", "1/4"], {ARM: F(32), OTHER: F(0)}, srl.Lipschitz([0], [0, 1, 1], 0, 1))
    assert [(bound.is_negligible(z), bound.share(z)) for z in (ARM, OTHER)] == [(False, 1), (True, 0)]
    assert (bound.potential, bound.travel, bound.alternatives) == ((0,), ((0, 0, 0),), [])


@pytest.mark.parametrize(
    ("gap", "other_cost", "warns"),
    [
        (F(99, 10**9), 10**8 - 1, True),
        (F(99, 10**9), 10**8, False),
        (F(99, 10**9), 10**8 + 1, False),
        (F(1, 10**7), 4, False),
        (F(2, 10**7), 4, False),
    ],
)
def test_the_warning_needs_most_of_the_cost_at_a_gap_below_1e_7(gap, other_cost, warns):
    bound = covering([1, 1 - gap, "1/2"], {ARM: 10**8 / gap, OTHER: F(2 * other_cost)})
    assert (bound.warning is not None) == warns == ("rounding" in repr(bound))


def test_a_wide_bound_equals_only_itself():
    bound = covering([1, "1/2"], {ARM: F(8)})
    assert bound == covering([1, "1/2"], {ARM: F(8)})
    for other in covering([1, "1/2"], {ARM: F(9)}), covering(["1/2", 0], {ARM: F(8)}):
        for a, b in (bound, other), (other, bound):
            with pytest.raises(srl.Undecided):
                _ = a == b
