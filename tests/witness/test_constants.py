"""Each check rejects a proof that is right but for one thing."""

from dataclasses import replace
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.exact.functions import log
from structured_rl.formats.examples.classic import bandit
from structured_rl.witness.constants import check_constant, check_policy
from structured_rl.witness.lagrangian import target_at
from structured_rl.witness.membership import Membership
from structured_rl.witness.problem import CONSTANTS
from structured_rl.witness.proofs import Alternative, CoveringProof, FalseProof, Multipliers, StructuredProof
from structured_rl.witness.structured import rules_out

BEST, ARM, OTHER = (0, 0), (0, 1), (0, 2)
TINY = F(1, 10**30)
FOUND = srl.bounds(bandit(["1/2", "1/4", "1/4"]), srl.Lipschitz([0], [0, "7/8", 1], 0, 1))
PROBLEM = FOUND.problem
EXACT = CoveringProof({ARM: F(32), OTHER: F(32)}, [F(8), F(8)], {})


def rejected(constant, proof, message, problem=PROBLEM):
    with pytest.raises(FalseProof, match=message):
        check_constant(problem, constant, proof)


def arms(*means):
    return {(0, a): bandit([mean])[0, 0] for a, mean in enumerate(means) if mean is not None}


def test_a_covering_proof_by_hand():
    assert check_constant(PROBLEM, "K_un", EXACT) == (16, 16)
    together = srl.bounds(PROBLEM.mdp, srl.Lipschitz([0], [0, 1, 1], 0, 1)).problem
    for rates in {ARM: F(32)}, {ARM: F(32), OTHER: F(0)}, {ARM: F(63, 2), OTHER: F(1, 2)}:
        assert check_constant(together, "K_lip", CoveringProof(rates, [F(8), F(0)], {})) == (8, 8)
    assert check_constant(PROBLEM, "K_un", CoveringProof({ARM: F(40), OTHER: F(32)}, [F(0), F(3)], {})) == (3, 18)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rates": {ARM: F(32), OTHER: 32 - TINY}}, "miss a constraint"),
        ({"rates": {**EXACT.rates, BEST: F(1)}}, "no suboptimal pair"),
        ({"rates": {ARM: F(99), OTHER: -TINY}}, "rate is negative"),
        ({"prices": [F(8), 8 + TINY]}, r"charge \(state 0, action 2\) more"),
        ({"prices": [F(8), -TINY]}, "price is negative"),
        ({"prices": [F(8)] * 3}, "one price for each"),
        ({"prices": [F(8)]}, "one price for each"),
    ],
)
def test_rates_and_prices(change, message):
    rejected("K_un", replace(EXACT, **change), message)


def test_kinf_witnesses():
    proof = FOUND.K_unstructured.proof
    own, other = proof.kinf[ARM, ARM], {(OTHER, OTHER): proof.kinf[OTHER, OTHER]}
    for witnesses, message in [
        (other, "has no witness"),
        ({**proof.kinf, (BEST, BEST): own}, "no weight"),
        ({**proof.kinf, (ARM, OTHER): own}, "no weight"),
        ({**proof.kinf, (OTHER, ARM): own}, "no weight"),
        (other | {(ARM, ARM): replace(own, alternative=bandit(["1/2"])[0, 0])}, "is not confusing"),
        (other | {(ARM, ARM): replace(own, alternative=bandit(["0.499"])[0, 0])}, "is not confusing"),
        (other | {(ARM, ARM): replace(own, alternative=bandit([1])[0, 0])}, "is not confusing"),
        (other | {(ARM, ARM): replace(own, alternative=bandit(["0.501"])[0, 0])}, "more than its gap"),
        (other | {(ARM, ARM): replace(own, nu1=own.nu1 + F(1, 100))}, "miss a constraint"),
    ]:
        rejected("K_unstructured", replace(proof, kinf=witnesses), message)


@pytest.mark.parametrize(
    ("alternative", "message"),
    [
        (Alternative(ARM, arms(None, "3/5", None)), "outside Φ"),
        (Alternative(ARM, arms(None, 1, "9/10")), "φ ≪ ψ"),
        (Alternative(ARM, arms("1/4", "3/5", "3/5")), "KL must be 0"),
        (Alternative(ARM, arms(None, "1/2", "1/2")), "does not pass"),
        (Alternative(OTHER, arms(None, "3/5", "1/2")), "its own pair"),
        (Alternative((0, 3), arms(None, "3/5", "1/2")), "no suboptimal pair"),
    ],
)
def test_confusing_models(alternative, message):
    rejected("K_structured", replace(FOUND.K_structured.proof, alternatives=[alternative], prices=[F(0)]), message)


def test_a_structured_proof():
    proof = FOUND.K_structured.proof
    assert check_constant(PROBLEM, "K_structured", replace(proof, alternatives=[], prices=[]))[0] == 0
    rejected(
        "K_structured", replace(proof, prices=[price * F(1001, 1000) for price in proof.prices]), "more than its gap"
    )
    rejected("K_structured", replace(proof, arguments={ARM: proof.arguments[ARM]}), "has no argument")
    rejected(
        "K_structured", replace(proof, rates={z: r * F(999, 1000) for z, r in proof.rates.items()}), "do not rule out"
    )


def test_the_level():
    """With ν equal to the rate and no price, each bound is exactly 0."""
    claim = PROBLEM.setting, [], target_at(PROBLEM.setting, ARM), {}, Multipliers(F(0), {}, {}, {})
    assert [rules_out(*claim, level) for level in (0, TINY, log(2))] == [True, False, False]


def test_a_proof_must_be_of_its_constants_kind():
    rejected("K_structured", EXACT, "wrong kind")
    rejected("K_un", replace(EXACT, kinf=FOUND.K_unstructured.proof.kinf), "no weight")
    with pytest.raises(srl.InputError, match="given by constraints"):
        srl.bounds(PROBLEM.mdp, lambda model: True)
    rejected("K_un", StructuredProof({}, {}, [], []), "wrong kind")
    rejected("K_lip", EXACT, "does not apply", srl.bounds(PROBLEM.mdp).problem)


def test_what_applies():
    def missing(mdp, structure=None):
        return set(srl.bounds(mdp, structure).reasons)

    mdp, outside = PROBLEM.mdp, {"K_lip", "K_structured", "K_sharp", "K_kl"}
    assert (
        missing(mdp, PROBLEM.structure) == missing(mdp, srl.Intersection([srl.Unimodal(), PROBLEM.structure])) == set()
    )
    assert missing(mdp) == {"K_lip", "K_structured"}
    assert missing(mdp, srl.Unimodal()) == {"K_lip"}
    assert missing(mdp, srl.Concave()) == missing(mdp, srl.Lipschitz([0], [0, 1, 2], 0, 0)) == outside
    assert missing(*srl.load("river-swim")) == {"K_lip", "K_structured"}
    assert missing(*srl.load("queue")) == set(CONSTANTS) - {"K_unstructured"}
    assert missing(bandit([0, 2])) == set(CONSTANTS)
    both = srl.Intersection([srl.Concave(), PROBLEM.structure])
    assert "concave at (state 0, action 1)" in srl.bounds(mdp, both).reasons["K_structured"]


def test_the_least_constants_are_named():
    mdp, _ = srl.load("two-cluster:2")
    reason = srl.bounds(mdp, srl.Lipschitz([[0, 0], [1, 1]], [0, 1], 0, 0)).reasons["K_lip"]
    assert reason.endswith("L = ≈1.13137084989848 and L′ = 8/5")
    assert srl.bounds(mdp, srl.Lipschitz([0, 1], [0, 10**8], 0, 0)).reasons["K_lip"].endswith("L′ = ≈1.6e-8")


def test_more_pairs_than_python_has_small_integers():
    ring = srl.MDP([[{(x + 1) % 300: 1}] * 2 for x in range(300)], [[1, 0]] * 300)
    found = srl.bounds(ring)
    assert (found.K_un.lower, check_policy(ring, found.problem.solution.policy)) == (600, found.problem.solution)


def test_membership_is_a_truth_value_only_when_decided():
    answers = [Membership(holds, "why", PROBLEM.mdp, {}) for holds in (True, False, None)]
    assert (bool(answers[0]), bool(answers[1]), repr(answers[2])) == (
        True,
        False,
        "Membership(holds=None, reason='why')",
    )
    with pytest.raises(srl.Undecided, match="why"):
        bool(answers[2])


def test_each_constant_uses_its_own_set():
    """Arms 1 and 2 are 1/32 apart, so they help each other in every set that knows it."""
    found = srl.bounds(PROBLEM.mdp, srl.Lipschitz([0], [0, "31/32", 1], 0, 1))
    assert (found.K_un.upper, found.K_lip.upper) == (16, 1 / (F(1, 4) ** 2 + F(3, 16) ** 2))
    assert found.K_sharp.upper == 1 / (4 * (F(1, 4) ** 2 + F(7, 32) ** 2))
    assert float(found.K_kl) == pytest.approx(float(found.K_structured), rel=1e-6)
    assert float(found.K_unstructured) == pytest.approx(3.822278251406399)
    assert found.K_kl.confusing_models() == found.K_un.confusing_models() == []


def test_the_policy():
    assert check_policy(PROBLEM.mdp, (0,)).gain == (F(1, 2),)
    for policy, message in ((1,), "improved"), ((), "each state"), ((0, 0), "each state"), ((3,), "not exist"):
        with pytest.raises(FalseProof, match=message):
            check_policy(PROBLEM.mdp, policy)


def test_a_gap_at_the_level_of_rounding_is_named_beside_the_number():
    split = srl.bounds(bandit(["0.3", F(3, 10) - F(1, 10**16), "0.1"])).K_unstructured
    assert split.lower > 10**14 and "ties split by rounding" in repr(split)
    assert srl.bounds(bandit(["1/2", "0.499999"])).K_unstructured.warning is None
    assert srl.bounds(bandit([F(1, 10**8), 0]), None).K_un.warning
    assert repr(FOUND.K_un) == "<K_un: 16>"
