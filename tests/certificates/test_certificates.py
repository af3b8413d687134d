import copy
import json
import subprocess
import sys
from fractions import Fraction as F
from functools import cache
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.exact.distributions import bernoulli
from structured_rl.formats.certificates import certificate_document, fingerprint, write_certificate
from structured_rl.spec.kernel import Kernel
from structured_rl.witness.problem import CONSTANTS
from structured_rl_check.certificates import FalseProof, verify
from tests.helpers.commands import run, run_json

STORED = Path(__file__).parent / "format-1"
NAMES = ["two-cluster", "lipschitz-bandit", "unimodal", "finite-set", "known-rewards", "linear-constraints", "tied:3"]


@cache
def certified(name):
    found = srl.bounds(*srl.load(name))
    return found, json.loads(json.dumps(certificate_document(found.problem, {key: found[key] for key in CONSTANTS})))


def leaves(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from leaves(value[key])


def alter(data, document):
    parent, key = data.draw(st.sampled_from(list(leaves(document))))
    old = parent[key]
    if data.draw(st.integers(0, 4)) == 0:
        del parent[key]
    elif isinstance(old, int):
        parent[key] = old + data.draw(st.sampled_from([-1, 1, 2]))
    elif isinstance(old, str) and old[-1].isdigit():
        factor = data.draw(st.sampled_from(["0", "-1", "1/2", "0.999", "1.001", "2", "1000"]))
        parent[key] = str(F(old) * F(factor) or F(factor) / 7)


def claim_whatever_the_proofs_add_up_to(document, mdp):
    """A forger's best move, so that only the proofs stand in the way."""
    setting = srl.setting(mdp)
    for name, proof in document["proofs"].items():
        upper = sum(F(rate) * setting.gaps[x][a] for (x, a), rate in proof["rates"])
        document["results"][name] = {"lower": str(sum(map(F, proof["prices"]))), "upper": str(upper)}
    document["results"] = {key: document["results"][key] for key in [*list(document["results"])[:11], *CONSTANTS]}


@settings(max_examples=300)
@given(st.sampled_from(NAMES), st.data())
def test_an_altered_proof_never_excludes_the_true_value(name, data):
    truth, document = certified(name)
    mdp, forged = truth.problem.mdp, copy.deepcopy(document)
    constant = data.draw(st.sampled_from([key for key in ["K_structured"] * 3 + list(CONSTANTS) if truth[key]]))
    proof = forged["proofs"][constant]
    part = data.draw(st.sampled_from(["rates", "prices"]))
    factor = data.draw(st.sampled_from([F(1), F(1), F(99, 100), F(101, 100)]))
    proof[part] = [
        [each[0], str(F(each[1]) * factor)] if part == "rates" else str(F(each) * factor) for each in proof[part]
    ]
    claim_whatever_the_proofs_add_up_to(forged, mdp)
    for _ in range(data.draw(st.integers(0, 3))):
        alter(data, proof)
    try:
        verify(mdp, truth.problem.structure, forged)
    except (FalseProof, srl.InputError):
        return
    claim = forged["results"][constant]
    assert F(claim["lower"]) <= truth[constant].upper and F(claim["upper"]) >= truth[constant].lower


@settings(max_examples=60)
@given(
    st.sampled_from(["two-cluster", "lipschitz-bandit"]),
    st.sampled_from(["1", "0.9", "1.0000001", "1.1", "4"]),
    st.data(),
)
def test_an_altered_model_never_gets_a_bound_that_excludes_its_value(name, factor, data):
    """The digest is forged too, and the results keep only the bound."""
    found, document = certified(name)
    mdp, old = found.problem.mdp, found.problem.structure
    z, shift = data.draw(st.sampled_from(mdp.pairs)), data.draw(st.sampled_from([0, F(1, 10**9), F(-1, 100)]))
    mdp = mdp.changed({z: Kernel(mdp[z].p, bernoulli(mdp[z].r + shift))})
    structure = srl.Lipschitz(
        old.states.points, old.actions.points, old.states.constant * F(factor), old.actions.constant * F(factor)
    )
    truth = srl.bounds(mdp, structure)
    forged = certificate_document(truth.problem, {key: truth[key] for key in CONSTANTS[:4]})
    forged["proofs"]["K_structured"] = document["proofs"]["K_structured"]
    del forged["results"]["rates"], forged["results"]["confusing_models"]
    forged["results"]["K_structured"] = claim = document["results"]["K_structured"]
    try:
        verify(mdp, structure, forged)
    except FalseProof:
        assert (factor, shift) != ("1", 0)
        return
    assert F(claim["lower"]) <= truth.K_structured.upper and F(claim["upper"]) >= truth.K_structured.lower


def changed(path, value):
    document = place = copy.deepcopy(certified("two-cluster")[1])
    for key in path[:-1]:
        place = place[key]
    if value is ...:
        del place[path[-1]]
    else:
        place[path[-1]] = value(place[path[-1]]) if callable(value) else value
    return document


CHANGE = ("proofs", "K_structured", "confusing_models", 0, "changes", 0)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["model"], "0" * 64, "another model"),
        (["policy", 0], 0, "improved"),
        (["results", "gain", 0], "1/3", "'gain'"),
        (["results", "bias", 0], "0", "'bias'"),
        (["results", "gaps", 0, 0], "0", "'gaps'"),
        (["results", "ergodic"], 1, "'ergodic'"),
        (["results", "optimal_actions", 0], [0, 1], "'optimal_actions'"),
        (["results", "rates", "K_un", 0, 0], "1", "'rates'"),
        (["results", "regret"], "0", "'regret'"),
        (["results", "actions", 0], lambda names: names[::-1], "names of the actions"),
        (["results", "states"], lambda names: names[::-1], "names of the states"),
        (["results", "reasons", "K_lip"], "the model has no Lipschitz structure", "reason given for 'K_lip'"),
        (["results", "reasons"], ["none"], "not listed by result"),
        (["results", "warnings"], {"K_un": "too large"}, "'warnings'"),
        (["proofs", "K_structured", "confusing_models", 0, "policy"], [0] * 4, "no flow proof"),
        (["results", "K_structured", "lower"], "3.8073", "interval given for K_structured"),
        (["results", "K_structured", "upper"], "3.8072", "interval given for K_structured"),
        (["results", "S_lip", "upper"], "3", "interval given for S_lip"),
        (["results", "K_lip"], None, "K_lip applies"),
        (["proofs", "K_lip"], ..., "has no proof"),
        (["results", "K_kl"], ..., "no result"),
        (["proofs", "K_un", "rates"], lambda rates: rates + rates[:1], "twice"),
        ([*CHANGE, "pair"], [4, 0], "no pair"),
        ([*CHANGE, "pair"], [0, -1], "no pair"),
        ([*CHANGE, "p", "0"], "1", "not a kernel"),
        ([*CHANGE, "p"], {"4": "1"}, "does not exist"),
        ([*CHANGE, "q"], {"2": "1"}, "not a kernel"),
    ],
)
def test_false_certificates(path, value, message):
    with pytest.raises(FalseProof, match=message):
        verify(*srl.load("two-cluster"), changed(path, value))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["format"], 4),
        (["policy"], ...),
        (["results", "gain"], ...),
        (["proofs", "K_un", "prices", 0], "1e999999999"),
        (["proofs", "K_un", "kind"], "trust"),
    ],
)
def test_unreadable_certificates(path, value):
    with pytest.raises(srl.InputError):
        verify(*srl.load("two-cluster"), changed(path, value))


def test_a_wider_claim_is_still_proved():
    verified = verify(*srl.load("two-cluster"), changed(["results", "K_structured"], {"lower": "3", "upper": "4"}))
    assert verified.bounds["K_structured"] == certified("two-cluster")[0].K_structured


def test_a_bound_cannot_be_claimed_where_none_applies():
    document = copy.deepcopy(certified("unimodal")[1])
    document["results"]["K_lip"] = {"lower": "0", "upper": "1"}
    with pytest.raises(FalseProof, match="'K_lip'"):
        verify(*srl.load("unimodal"), document)


def test_a_certificate_too_large_to_read_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr("structured_rl.formats.certificates.MAX_BYTES", 100)
    with pytest.raises(srl.InputError, match="read back"):
        write_certificate(tmp_path / "proof.json", certified("unimodal")[0].problem, {})
    assert not list(tmp_path.iterdir())


def test_the_digest_is_as_documented():
    mdp = srl.MDP([[["1/2", "1/2"]], [[0, 1]]], [["1/4"], [8]])
    assert fingerprint(mdp) == sha256(b"0 0 0:1/2,1:1/2 0:3/4,1:1/4\n1 0 1:1 8\n").hexdigest()


@pytest.mark.parametrize(
    "model",
    [path for path in sorted(STORED.parent.glob("*/*.model.json")) if "start" not in path.name],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_stored_certificates_still_verify(model):
    assert verify(*srl.load(model), str(model).replace(".model.", ".certificate.")).bounds["K_structured"].lower > 0


def format_2(name):
    folder = STORED.parent / "format-2"
    return *srl.load(folder / f"{name}.model.json"), json.loads((folder / f"{name}.certificate.json").read_text())


def test_an_upper_end_that_relied_on_a_left_out_state_is_named():
    with pytest.raises(FalseProof, match=r"K_structured: the upper end does not hold: .*; the lower end, 0, holds"):
        verify(*format_2("start-state"))


def test_only_format_2_may_give_a_left_out_cost_as_the_reason_for_no_constant():
    mdp, structure, document = format_2("start-cost")
    assert verify(mdp, structure, document).bounds["K_unstructured"] is None
    with pytest.raises(FalseProof, match="has no proof"):
        verify(mdp, structure, document | {"format": 3})


@pytest.mark.parametrize("model", sorted(STORED.glob("*.lacking.json")), ids=lambda path: path.name)
def test_stored_certificates_that_lack_a_constant_still_verify(model):
    """Their reasons were worded without today's advice, and format 1 has no K for a model that is not ergodic."""
    document = json.loads(Path(str(model).replace(".lacking.", ".certificate.")).read_text())
    assert verify(*srl.load(model), document).bounds["K_structured"] is None
    for key, reason in document["results"]["reasons"].items():
        for false in reason[:-1], f"{reason}; so K is 0", "":
            forged = copy.deepcopy(document)
            forged["results"]["reasons"][key] = false
            with pytest.raises(FalseProof, match="reason given"):
                verify(*srl.load(model), forged)


def test_only_format_1_may_leave_out_the_constant_of_a_communicating_model():
    document = json.loads((STORED / "river-swim.certificate.json").read_text())
    with pytest.raises(FalseProof, match="has no proof"):
        verify(*srl.load("river-swim"), document | {"format": 2})


def test_the_commands(tmp_path):
    certificate = tmp_path / "proof.json"
    results = run_json("structured-rl", "analyze", "two-cluster", "--certificate", certificate)
    assert json.loads(certificate.read_text())["results"] == results
    assert "K_un is exactly 169/4" in run("structured-rl-check", "verify", "two-cluster", certificate).stdout
    assert run_json("structured-rl-check", "verify", "two-cluster", certificate)["results"] == results
    assert "another model" in run("structured-rl-check", "verify", "two-cluster:6", certificate, status=1).stdout
    assert not run_json("structured-rl-check", "verify", "known-rewards", certificate, status=1)["verified"]
    certificate.write_text(certificate.read_text()[:-9])
    run("structured-rl-check", "verify", "two-cluster", certificate, status=2)
    run("structured-rl-check", "verify", "two-cluster", tmp_path / "missing.json", status=2)


def test_verifying_loads_no_search(tmp_path):
    (certificate := tmp_path / "proof.json").write_text(json.dumps(certified("two-cluster")[1]))
    script = (
        "import sys\nfrom structured_rl_check.cli.main import app\n"
        f"app(['verify', 'two-cluster', {str(certificate)!r}], standalone_mode=False)\nprint(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], encoding="utf-8").split()
    assert "Proved:" in output
    assert not [
        name for name in output if name.startswith(("structured_rl.search", "numpy", "scipy", "highspy", "clarabel"))
    ]
