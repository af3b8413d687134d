"""`verify --coq`, as a user runs it."""

import pytest

import structured_rl as srl
from structured_rl.errors import PastLimit
from structured_rl_check import certificates
from structured_rl_check.coq import export
from tests.helpers.commands import run


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("certificate") / "proof.json"
    run("structured-rl", "analyze", "two-cluster", "--certificate", path)
    return path


def test_both_lower_bounds_become_theorems(coq, certificate, tmp_path):
    done = run("structured-rl-check", "verify", "two-cluster", certificate, "--coq", tmp_path / "Regret.v")
    written = (tmp_path / "Regret.v").read_text(encoding="utf-8")
    for name in "regret_above_K_unstructured", "regret_above_K_structured":
        assert name in done.stdout
        assert f"Theorem {name} : regret_is_at_least model" in written
    assert "StructuredRL" not in written
    assert "≥ 4.665473241, the lower end of K_unstructured" in done.stdout


def test_a_file_that_is_not_coq_is_left_alone(certificate):
    before = certificate.read_bytes()
    done = run("structured-rl-check", "verify", "two-cluster", certificate, "--coq", certificate, status=2)
    assert "ends in .v" in done.stderr
    assert certificate.read_bytes() == before


def test_without_coq_nothing_is_written(certificate, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run("structured-rl-check", "verify", "two-cluster", certificate, "--coq", tmp_path / "Regret.v", status=2)
    assert "apt-get install" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_LOGARITHMS"])
def test_a_model_past_a_limit_is_refused(certificate, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(export, limit, 10)
    with pytest.raises(PastLimit, match="the limit is 10"):
        export.write_theorems(certificates.verify(*srl.load("two-cluster"), certificate), tmp_path / "Regret.v")
