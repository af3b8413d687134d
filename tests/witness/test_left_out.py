"""A state that the closed class never reaches teaches a learner nothing, and no alternative leads to it."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.exact.distributions import Distribution, mixture
from structured_rl.spec.kernel import Kernel
from structured_rl.witness.constants import check_constant
from structured_rl.witness.proofs import CoveringProof, FalseProof
from tests.helpers.certified import certified_bound, verified
from tests.helpers.commands import run
from tests.helpers.far_loop import MDP as FAR_LOOP
from tests.helpers.literal import bernoulli_kl, encloses

BEST, WORSE = F(9, 10), F(1, 2)


def with_start(start, means=(BEST, WORSE)):
    return srl.MDP([[[0, 1]] * 2] * 2, [start, means])


def arm_constant():
    return 2 / bernoulli_kl(WORSE, BEST) / 5


def rival(start):
    return with_start(start, [BEST, BEST + F(1, 10**8)])


@pytest.mark.parametrize(
    ("start", "structure"),
    [
        ([BEST, WORSE], srl.Lipschitz([0, "1/10"], [0, 1], 1, 1)),
        ([BEST, WORSE], srl.Lipschitz([0, 0], [0, 1], 1, 1)),
        ([F(11, 10), WORSE], srl.Lipschitz([0, "1/5"], [0, 1], 1, 1)),
        ([BEST, WORSE], srl.LinearInFeatures([[[1, 0], [0, 1]]] * 2, "rewards")),
        ([BEST, 1], srl.LinearInFeatures([[[1, 0], [0, 2]], [[1, 0], [0, 1]]], "rewards")),
        ([-BEST, F(-1, 6)], srl.LinearInFeatures([[[-1, 0], [0, "-1/3"]], [[1, 0], [0, 1]]], "rewards")),
        ([BEST, WORSE], srl.Tied([[(0, a), (1, a)] for a in (0, 1)])),
        ([BEST, WORSE], srl.FiniteSet([with_start([BEST, WORSE]), rival([0, 1])])),
        ([-1, 5], srl.FiniteSet([with_start([-1, 5]), rival([WORSE, -7])])),
        ([-1, 5], srl.Concave()),
        ([-1, 5], srl.KnownTransitions([[[0, 1]] * 2] * 2)),
    ],
    ids=repr,
)
def test_a_start_state_leaves_the_constant_of_the_class(start, structure, tmp_path):
    found = verified(mdp := with_start(start), structure)
    assert encloses(found.K_unstructured, arm_constant)
    assert encloses(found.K_structured, arm_constant, 1e-6, slack=1e-7)
    assert all(srl.is_confusing(mdp, psi, structure) for _, psi in found.K_structured.confusing_models())


def test_the_commands_show_a_confusing_model_that_changes_a_cost(tmp_path):
    structure = srl.LinearInFeatures([[[-1, 0], [0, -1]], [[1, 0], [0, 1]]], "rewards")
    srl.save(model := tmp_path / "model.json", with_start([-BEST, -WORSE]), structure)
    assert "0.783046" in run("structured-rl", "analyze", model, "--certificate", tmp_path / "proof.json").stdout
    assert (
        "K_structured is between 0.78304" in run("structured-rl-check", "verify", model, tmp_path / "proof.json").stdout
    )


def test_what_the_structure_says_of_a_start_state_still_counts():
    """Its reward is known, and the worse arm stays within 1/10 of it."""
    known = srl.LinearConstraints([({srl.Mean((0, 1)): 1}, "=", WORSE)])
    structure = srl.Intersection([srl.Lipschitz([0, "1/10"], [0, 1], 1, 1), known])
    assert certified_bound(with_start([BEST, WORSE]), structure).upper == 0
    mdp = with_start([-1, 5])
    assert certified_bound(mdp, srl.KnownRewards.of(mdp)).upper == 0


def test_a_start_state_changes_neither_end_of_a_flow():
    mdp = srl.MDP(
        [*([[*row, 0] for row in state] for state in FAR_LOOP.transitions), [{1: 1}]], [*FAR_LOOP.rewards, [-3]]
    )
    features = [[[1, 0, 0, 0], [0, 1, 0, 0]], [[0, 0, 1, 0], [0, 0, 0, 1]]]
    alone = certified_bound(FAR_LOOP, srl.LinearInFeatures(features, "rewards"))
    bound = certified_bound(mdp, srl.LinearInFeatures([*features, [[0, 0, -12, 0]]], "rewards"))
    assert float(bound.lower) == pytest.approx(float(alone.lower), rel=1e-2)
    assert float(bound.upper) == pytest.approx(float(alone.upper), rel=2e-2)


def leaking(kernel, state):
    return Kernel(mixture([(F(10**9), kernel.p), (F(1), Distribution({state: 1}))]), kernel.reward)


@pytest.mark.parametrize("constant", ["K_unstructured", "K_kl", "K_structured"])
@pytest.mark.parametrize("rows", [[[{0: 1}, {0: 1}], [{0: 1}, {0: 1}]], [[{0: 1}, {1: 1}], [{1: 1}, {0: 1}]]], ids=str)
def test_no_proof_may_lead_out_of_the_class(rows, constant):
    mdp = srl.MDP([*rows, [{0: 1}]], [["1/2", "1/8"], ["1/4", 0], [0]])
    found = srl.bounds(mdp, srl.Lipschitz([0, 1, 2], [0, 1], 2, 2))
    bound = found[constant] or found.K_unstructured
    proof = replace(bound.proof, prices=[price / 2 for price in bound.proof.prices])
    check_constant(found.problem, bound.name, proof)
    if isinstance(proof, CoveringProof):
        kinf = {key: replace(each, alternative=leaking(each.alternative, 2)) for key, each in proof.kinf.items()}
        forged = replace(proof, kinf=kinf)
    else:
        first, *others = proof.alternatives
        changes = {z: leaking(kernel, 2) for z, kernel in first.changes.items()}
        forged = replace(proof, alternatives=[replace(first, changes=changes), *others])
    with pytest.raises(FalseProof, match="leads to a state that is left out"):
        check_constant(found.problem, bound.name, forged)


@pytest.mark.parametrize("sign", [1, -1], ids=["start on the left", "start on the right"])
@pytest.mark.parametrize("c", [F(1), F(3, 2), F(19, 10), F(3), F(50)])
def test_a_distant_start_state_still_obeys_l2(c, sign):
    """It pays 1/2 ± 8 (r − 1/4), where the worse arm pays r. At r > 1/2 that is over 2 away from 1/2."""
    mdp = with_start([F(1, 2)] * 2, [F(1, 2), F(1, 4)])
    follows = srl.LinearConstraints([({srl.Mean((0, 1)): 1, srl.Mean((1, 1)): -8 * sign}, "=", F(1, 2) - 2 * sign)])
    bound = certified_bound(mdp, srl.Intersection([follows, srl.Lipschitz([0, sign * c], [0, 1], 1, 100)]))
    if c < 2:
        assert bound.upper == 0
    else:
        assert encloses(bound, lambda: 1 / bernoulli_kl(F(1, 4), F(1, 2)) / 4, 1e-6, slack=1e-7)


def test_a_start_state_that_breaks_l2_is_outside_the_structure():
    found = srl.bounds(with_start([BEST, 100]), srl.Lipschitz([0, 5], [0, 1], 1, 1))
    assert "(L2) the rewards of" in found.reasons["K_structured"]


@pytest.mark.parametrize("reward", [{"mean": "19/20"}, F(3, 2), {"-1": "1/2", "3": "1/2"}], ids=str)
def test_a_listed_model_needs_reward_laws_in_the_class(reward):
    """Taken as certain, the reward would tell the two models apart at once, and K would be 0."""
    mdp = with_start([-1, 5])
    with pytest.raises(srl.NotApplicable, match="in a listed model, at"):
        _ = srl.bounds(mdp, srl.FiniteSet([mdp, with_start([-1, 5], [BEST, reward])])).K_structured
