"""The verifier compares each result that a certificate claims with what its proofs establish."""

import json

import pytest

import structured_rl as srl
from structured_rl.formats.certificates import certificate_document
from structured_rl.formats.examples.classic import bandit
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import MAIN_CONSTANTS
from structured_rl_check.certificates import FalseProof, verify
from tests.helpers.certified import certificate
from tests.helpers.far_loop import FREE, PROOF

ARMS = srl.bounds(bandit(["1/2", "1/4", "1/2"])).problem
FLOW = dict.fromkeys(MAIN_CONSTANTS) | {"K_unstructured": Bound(FREE, "K_unstructured", PROOF)}


@pytest.mark.parametrize("key", ["ergodic", "min_gap", "K_un", "K_lip", "K_unstructured", "K_structured"])
def test_the_main_results_cannot_be_left_out(key):
    document = certificate(ARMS.mdp)
    assert set(verify(ARMS.mdp, None, document).bounds) == set(MAIN_CONSTANTS)
    del document["results"][key]
    with pytest.raises(srl.InputError, match=f"lack {key}$"):
        verify(ARMS.mdp, None, document)


@pytest.mark.parametrize(
    ("key", "claim"),
    [
        ("K_un", {"lower": "8"}),
        ("K_un", {"lower": "8", "upper": "8", "exact": "7"}),
        ("K_un", ["lower", "upper"]),
        ("K_un", {"lower": "8.001", "upper": "9"}),
        ("K_un", {"lower": "7", "upper": "7.999"}),
        ("gain", ["1/3"]),
        ("gain", ["1"]),
        ("actions", [["0", "1"]]),
        ("actions", [["0", "1", "3"]]),
        ("unheard of", None),
    ],
)
def test_a_claim_is_false_on_either_side(key, claim):
    document = certificate(ARMS.mdp)
    document["results"][key] = claim
    with pytest.raises(FalseProof, match=key):
        verify(ARMS.mdp, None, document)


def test_the_order_of_keys_does_not_matter():
    document = json.loads(json.dumps(certificate(ARMS.mdp), sort_keys=True))
    assert verify(ARMS.mdp, None, document).bounds["K_un"] == 8


def test_format_1_proves_the_constants_of_an_ergodic_model():
    document = certificate(ARMS.mdp) | {"format": 1}
    del document["proofs"]["K_un"]
    with pytest.raises(FalseProof, match="has no proof"):
        verify(ARMS.mdp, None, document)


def test_a_step_that_cannot_be_decided_proves_nothing(monkeypatch):
    def undecided(*_):
        raise srl.Undecided("a tie")

    document = certificate(ARMS.mdp)
    monkeypatch.setattr("structured_rl.witness.bound.check_constant", undecided)
    with pytest.raises(FalseProof, match="cannot be decided: a tie"):
        verify(ARMS.mdp, None, document)


@pytest.mark.parametrize(("lower", "upper"), [("1", "5"), ("9/20", "4"), ("1", "4")])
def test_a_claim_may_not_be_narrower_than_its_proof(lower, upper):
    """The proof gives 9/20 and 5."""
    document = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    document["results"]["K_unstructured"] = {"lower": lower, "upper": upper}
    with pytest.raises(FalseProof, match="interval given for K_unstructured"):
        verify(FREE.mdp, None, document)


def test_a_proof_belongs_to_a_result():
    document = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    document["proofs"]["K_kl"] = document["proofs"]["K_unstructured"]
    with pytest.raises(FalseProof, match="belongs to no result"):
        verify(FREE.mdp, None, document)
