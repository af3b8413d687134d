"""Each test hands the check a proof that is right but for one thing."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.exact.distributions import Distribution, Vector, bernoulli
from structured_rl.spec.kernel import Kernel
from structured_rl.witness.constants import check_constant
from structured_rl.witness.proofs import Alternative, FalseProof
from tests.helpers.far_loop import (
    BACK,
    BETTER_LOOP,
    BY_CLASS,
    FREE,
    HOME,
    KNOWN,
    LOOP,
    MDP,
    OUT,
    PROOF,
    paying,
)


def test_the_right_proofs():
    assert check_constant(FREE, "K_unstructured", PROOF) == (F(45, 100), 5)
    assert check_constant(KNOWN, "K_structured", PROOF) == (F(45, 100), 5)
    assert check_constant(KNOWN, "K_structured", BY_CLASS) == (F(45, 100), 3)


def test_the_lower_potential_moves_the_gaps():
    """The cycle's gaps add up to 1. A model that changes one move can charge all of it, once it is moved there."""
    better_cycle = Alternative(OUT, {**paying(OUT, "0.99"), **paying(BACK, "0.02")}, (1, 1))
    proof = replace(PROOF, alternatives=[better_cycle], prices=[F(1, 5)])
    with pytest.raises(FalseProof, match="more than its gap"):
        check_constant(FREE, "K_unstructured", proof)
    assert check_constant(FREE, "K_unstructured", replace(proof, lower_potential=Vector([F(49, 100), F(0)])))[0] == F(
        1, 5
    )


def alternative(**changes):
    return {"alternatives": [replace(BETTER_LOOP, **changes)]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lower_potential": Vector([F(0)])}, "one entry for each state"),
        ({"upper_potential": Vector([F(0)] * 3)}, "one entry for each state"),
        ({"lower_potential": Vector([F(0), F(51, 100)])}, "negative gap"),
        ({"prices": [F(46, 100)]}, "more than its gap"),
        (alternative(changes=paying(LOOP, "1/2")), "earns at most g"),
        (alternative(changes=paying(LOOP, 1)), "rules out an outcome"),
        (alternative(changes=paying(LOOP, "3/4") | paying(HOME, "1/4")), "KL must be 0"),
        (alternative(policy=None), "no policy"),
        (alternative(policy=(1, 0, 0)), "no policy"),
        (alternative(policy=(2, 0)), "no policy"),
        (alternative(pair=BACK), "no suboptimal pair of its policy"),
        (alternative(pair=HOME, policy=(0, 0)), "no suboptimal pair of its policy"),
        (alternative(pair=BACK, policy=(1, 1)), "earns at most g"),
        ({"travel": {}}, "not a flow"),
        ({"travel": {OUT: F(2)}}, "not a flow"),
        ({"travel": {BACK: F(-1)}}, "negative"),
        ({"travel": {OUT: F(1), HOME: F(1)}}, "no suboptimal pair"),
        ({"rates": PROOF.rates | {LOOP: F(7)}}, "do not rule out"),
        ({"upper_potential": Vector([F(0), F(1, 2)])}, "do not rule out|too small"),
        ({"arguments": {}}, "no argument"),
    ],
)
def test_a_false_proof(changes, message):
    with pytest.raises(FalseProof, match=message):
        check_constant(FREE, "K_unstructured", replace(PROOF, **changes))


def test_an_alternative_must_lie_in_the_structure():
    moved = {LOOP: Kernel(Distribution({0: 1, 1: 10**6}), bernoulli(F(3, 4)))}
    proof = replace(PROOF, **alternative(changes=moved))
    assert check_constant(KNOWN, "K_unstructured", proof)[0] == F(45, 100)
    with pytest.raises(FalseProof, match="outside Φ"):
        check_constant(KNOWN, "K_structured", proof)


def test_classes_need_known_transitions():
    known_rewards = srl.bounds(MDP, srl.KnownRewards.of(MDP)).problem
    anywhere = srl.bounds(
        MDP, srl.KnownSupport(((frozenset({0}), frozenset({0, 1})), (frozenset({1}), frozenset({0}))))
    )
    for problem, constant in (
        (KNOWN, "K_unstructured"),
        (known_rewards, "K_structured"),
        (anywhere.problem, "K_structured"),
    ):
        with pytest.raises(FalseProof, match="needs known transitions"):
            check_constant(problem, constant, replace(BY_CLASS, alternatives=[], prices=[]))


def test_every_class_needs_an_argument_that_holds():
    with pytest.raises(FalseProof, match=r"through \(state 0, action 1\) has no argument"):
        check_constant(KNOWN, "K_structured", replace(BY_CLASS, class_arguments={(LOOP,): PROOF.arguments[LOOP]}))
    with pytest.raises(FalseProof, match="do not rule out"):
        check_constant(KNOWN, "K_structured", replace(BY_CLASS, rates={OUT: F(7, 10), LOOP: F(8), BACK: F(7, 10)}))


def test_the_upper_potential_leaves_no_gap_on_the_optimal_cycle():
    mdp = srl.MDP([[{1: 1}, {2: 1}], [{0: 1}], [{0: 1}]], [["1/2", 0], ["1/2"], [0]])
    bound = srl.bounds(mdp).K_unstructured
    u = bound.proof.upper_potential
    with pytest.raises(FalseProof, match="gap at an optimal pair"):
        check_constant(
            bound.problem, bound.name, replace(bound.proof, upper_potential=Vector([u[0], u[1] + F(1, 10**9), u[2]]))
        )


def test_an_alternative_stays_in_the_closed_class():
    """State 2 earns 1 for ever, and only an alternative that leads there could profit."""
    mdp = srl.MDP([[{0: 1}, {1: 1}], [{1: 1}, {0: 1}], [{2: 1}, {0: 1}]], [["1/2", 0], ["1/4", 0], [1, 0]])
    bound = srl.bounds(mdp).K_unstructured
    leak = Alternative(LOOP, {LOOP: Kernel(Distribution({1: 10**6, 2: 1}), mdp[LOOP].q)}, (1, 0, 0))
    with pytest.raises(FalseProof, match="a state that is left out"):
        check_constant(bound.problem, bound.name, replace(bound.proof, alternatives=[leak], prices=[F(1000)]))


def test_the_proof_is_of_the_kind_that_the_model_needs():
    river = srl.bounds(srl.load("river-swim:2")[0])
    for problem, proof in (river.problem, PROOF), (FREE, river.K_unstructured.proof):
        with pytest.raises(FalseProof, match="wrong kind"):
            check_constant(problem, "K_unstructured", proof)
    with pytest.raises(FalseProof, match="does not apply"):
        check_constant(FREE, "K_un", PROOF)
