import json
from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.formats.certificates import write_certificate
from structured_rl.formats.examples.classic import bandit
from structured_rl.witness.bound import Bound
from structured_rl.witness.proofs import CoveringProof
from structured_rl_check.certificates import FalseProof, verify
from tests.helpers.certified import certificate

ARMS = srl.bounds(bandit(["1/2", "1/4", "1/2"])).problem
K_UN = Bound(ARMS, "K_un", CoveringProof({(0, 1): F(40)}, [F(8)], {}))


def test_a_certificate_may_fill_the_limit(tmp_path, monkeypatch):
    write_certificate(path := tmp_path / "proof.json", ARMS, {"K_un": K_UN})
    written = json.loads(path.read_text())
    assert (written["format"], written["policy"]) == (3, list(ARMS.solution.policy))
    assert written["proofs"] == {"K_un": {"kind": "covering", "rates": [[[0, 1], "40"]], "prices": ["8"], "kinf": []}}
    monkeypatch.setattr("structured_rl.formats.certificates.MAX_BYTES", path.stat().st_size)
    write_certificate(path, ARMS, {"K_un": K_UN})


@pytest.mark.parametrize("digest", ["0" * 64, "f" * 64])
def test_another_digest(digest):
    with pytest.raises(FalseProof, match="another model"):
        verify(ARMS.mdp, None, certificate(ARMS.mdp) | {"model": digest})


@pytest.mark.parametrize("version", [0, 4])
def test_another_format(version):
    with pytest.raises(srl.InputError, match=f"has format {version}"):
        verify(ARMS.mdp, None, certificate(ARMS.mdp) | {"format": version})
