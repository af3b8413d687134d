import json

import pytest

import structured_rl as srl
from structured_rl.formats.certificates import certificate_document
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import MAIN_CONSTANTS
from structured_rl_check.certificates import FalseProof, verify
from tests.helpers.far_loop import FREE, PROOF

FLOW = dict.fromkeys(MAIN_CONSTANTS) | {"K_unstructured": Bound(FREE, "K_unstructured", PROOF)}


@pytest.mark.parametrize("depth", [0, 2, 4, 6])
def test_an_unknown_field_is_refused(depth):
    document = place = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    for key in ["proofs", "K_unstructured", "confusing_models", 0, "changes", 0][:depth]:
        place = place[key]
    assert verify(FREE.mdp, None, document).bounds["K_unstructured"].upper == 5
    place["note"] = "K is 0"
    with pytest.raises(srl.InputError, match=r"unknown.*note|note.*unknown"):
        verify(FREE.mdp, None, document)


@pytest.mark.parametrize("law", [{"p": {"1": "1/2"}}, {"p": {"0": "-1", "1": "2"}}, {"q": {"2": "1"}}], ids=str)
def test_an_alternative_must_have_laws(law):
    document = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    document["proofs"]["K_unstructured"]["confusing_models"][0]["changes"][0] |= law
    with pytest.raises(FalseProof, match="not a kernel"):
        verify(FREE.mdp, None, document)


@pytest.mark.parametrize("pair", [[0, 2], [2, 0]], ids=str)
def test_an_alternative_changes_only_pairs_of_the_model(pair):
    document = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    document["proofs"]["K_unstructured"]["confusing_models"][0]["changes"][0]["pair"] = pair
    with pytest.raises(FalseProof, match="has no pair"):
        verify(FREE.mdp, None, document)


def test_a_rate_is_listed_once():
    document = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    document["proofs"]["K_unstructured"]["rates"] *= 2
    with pytest.raises(FalseProof, match="listed twice"):
        verify(FREE.mdp, None, document)
