"""The results that a certificate proves, worked by hand. The verifier builds them with the same code as the writer."""

import json
from dataclasses import replace
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.formats.certificates import certificate_document, write_certificate
from structured_rl.formats.examples.classic import bandit
from structured_rl.formats.results import count_optimal_policies, printed_bounds, results_document
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import MAIN_CONSTANTS
from structured_rl.witness.proofs import CoveringProof
from structured_rl_check.certificates import FalseProof, verify
from tests.witness.test_flows import FREE, PROOF

ARMS = srl.bounds(bandit(["1/2", "1/4", "1/2"])).problem
K_UN = Bound(ARMS, "K_un", CoveringProof({(0, 1): F(40)}, [F(8)], {}))
FLOW = dict.fromkeys(MAIN_CONSTANTS) | {"K_unstructured": Bound(FREE, "K_unstructured", PROOF)}


def problem_of(mdp, structure=None):
    return srl.bounds(mdp, structure).problem


def certificate(mdp, structure=None):
    found = srl.bounds(mdp, structure)
    return json.loads(json.dumps(certificate_document(found.problem, {name: found[name] for name in MAIN_CONSTANTS})))


def test_a_bandit():
    no_lipschitz = "the model has no Lipschitz structure"
    assert results_document(ARMS, {"K_un": K_UN, "K_lip": None}) == {
        "states": ["0"],
        "actions": [["0", "1", "2"]],
        "ergodic": True,
        "communicating": True,
        "gain": ["1/2"],
        "bias": ["0"],
        "gaps": [["0", "1/4", "0"]],
        "optimal_actions": [[0, 2]],
        "optimal_action_names": [["0", "2"]],
        "optimal_policies": 2,
        "span": "0",
        "min_gap": "1/4",
        "K_un": {"lower": "8", "upper": "10"},
        "K_un_printed": {"lower": "24", "upper": "24"},
        **dict.fromkeys(["K_lip", "K_lip_printed", "S_lip", "A_lip"]),
        "rates": {"K_un": [["inf", "40", "inf"]]},
        "confusing_models": {},
        "reasons": dict.fromkeys(["K_lip", "K_lip_printed", "S_lip", "A_lip"], no_lipschitz),
    }


def test_a_flow():
    results = results_document(FREE, FLOW)
    assert (results["ergodic"], results["communicating"], results["left_out"]) == (False, True, [])
    assert results["rates"] == {"K_unstructured": [["inf", "3"], ["8", "3"]]}
    assert results["travel"] == {"K_unstructured": [["0", "1"], ["0", "0"]]}
    change = {"pair": [1, 0], "p": {"1": "1"}, "q": {"0": "1/4", "1": "3/4"}}
    assert results["confusing_models"] == {"K_unstructured": [{"pair": [1, 0], "changes": [change], "policy": [1, 0]}]}
    assert "travel" not in results_document(FREE, {"K_un": None})


def test_a_state_that_is_left_out():
    mdp = srl.MDP([[{1: 1}], [{1: 1}, {1: 1}]], [[0], ["1/2", "1/4"]])
    results = certificate(mdp, srl.Lipschitz([0, 1], [0, 1], 1, 1))["results"]
    assert (results["communicating"], results["left_out"]) == (False, [0])
    for name in "K_un_printed", "K_lip_printed":
        assert results[name] is None and "some are left out" in results["reasons"][name]


def test_why_there_is_no_least_gap():
    flat = results_document(problem_of(bandit([1, 1]), srl.Lipschitz([0], [0, 1], 0, 0)), {})["reasons"]
    apart = results_document(problem_of(srl.MDP([[{0: 1}], [{1: 1}]], [[0], [1]])), {})["reasons"]
    assert flat["min_gap"] == flat["S_lip"] == flat["A_lip"] != apart["min_gap"] == apart["gaps"]


def test_the_closed_forms():
    """δ = 1/2, S_lip = 1 and A_lip = 4, so they are 2 · 4 / δ and 8 · 4 / δ²."""
    problem = problem_of(bandit([1, "1/2", "1/2", "1/2"]), srl.Lipschitz([0], [0, 1, 1, 1], 0, "1/2"))
    assert printed_bounds(problem) == {"K_un_printed": 16, "K_lip_printed": 128, "S_lip": 1, "A_lip": 4}


def test_a_warning_is_a_result():
    assert set(certificate(bandit([F(1, 10**8), 0]))["results"]["warnings"]) == {"K_un", "K_unstructured"}


def test_counting_stops_where_it_may_take_long():
    def count(*shape):
        rows = [[{0: 1}] * actions for actions in shape]
        return count_optimal_policies(problem_of(srl.MDP(rows, [[0] * actions for actions in shape])))

    assert (count(10, 10, 10, 10, 10), count(10, 10, 10, 10, 11)) == (10**5, None)


@pytest.mark.parametrize(("last", "expected"), [(9, 9 * 10**999), (10, None), (11, None)], ids=["9", "10", "11"])
def test_counting_stops_at_a_thousand_digits(last, expected):
    """Only the sizes of the sets O(x) matter in an ergodic model."""
    solution = replace(ARMS.solution, optimal_actions=[range(10)] * 999 + [range(last)])
    assert count_optimal_policies(replace(ARMS, solution=solution)) == expected


def test_a_certificate_may_fill_the_limit(tmp_path, monkeypatch):
    write_certificate(path := tmp_path / "proof.json", ARMS, {"K_un": K_UN})
    written = json.loads(path.read_text())
    assert (written["format"], written["policy"]) == (2, list(ARMS.solution.policy))
    assert written["proofs"] == {"K_un": {"kind": "covering", "rates": [[[0, 1], "40"]], "prices": ["8"], "kinf": []}}
    monkeypatch.setattr("structured_rl.formats.certificates.MAX_BYTES", path.stat().st_size)
    write_certificate(path, ARMS, {"K_un": K_UN})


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


@pytest.mark.parametrize("digest", ["0" * 64, "f" * 64])
def test_another_digest(digest):
    with pytest.raises(FalseProof, match="another model"):
        verify(ARMS.mdp, None, certificate(ARMS.mdp) | {"model": digest})


@pytest.mark.parametrize("version", [0, 3])
def test_another_format(version):
    with pytest.raises(srl.InputError, match=f"has format {version}"):
        verify(ARMS.mdp, None, certificate(ARMS.mdp) | {"format": version})


def test_format_1_proves_the_constants_of_an_ergodic_model():
    document = certificate(ARMS.mdp) | {"format": 1}
    del document["proofs"]["K_un"]
    with pytest.raises(FalseProof, match="has no proof"):
        verify(ARMS.mdp, None, document)


@pytest.mark.parametrize("depth", [0, 2, 4, 6])
def test_an_unknown_field_is_refused(depth):
    document = place = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    for key in ["proofs", "K_unstructured", "confusing_models", 0, "changes", 0][:depth]:
        place = place[key]
    assert verify(FREE.mdp, None, document).bounds["K_unstructured"].upper == 5
    place["note"] = "K is 0"
    with pytest.raises(srl.InputError, match="unknown field"):
        verify(FREE.mdp, None, document)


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


@pytest.mark.parametrize("law", [{"p": {"1": "1/2"}}, {"p": {"one": "1"}}, {"q": {"2": "1"}}], ids=str)
def test_an_alternative_must_have_laws(law):
    document = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    document["proofs"]["K_unstructured"]["confusing_models"][0]["changes"][0] |= law
    with pytest.raises(FalseProof, match="not a kernel"):
        verify(FREE.mdp, None, document)


def test_any_action_is_optimal_at_a_state_that_is_never_entered_again():
    mdp = srl.MDP([[{1: 1}, {1: 1}], [{1: 1}]], [[0, 1], [0]])
    assert count_optimal_policies(problem_of(mdp)) == 2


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


def test_a_proof_belongs_to_a_result():
    document = json.loads(json.dumps(certificate_document(FREE, FLOW)))
    document["proofs"]["K_kl"] = document["proofs"]["K_unstructured"]
    with pytest.raises(FalseProof, match="belongs to no result"):
        verify(FREE.mdp, None, document)
