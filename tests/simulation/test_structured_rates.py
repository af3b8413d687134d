from dataclasses import replace

import pytest

import structured_rl as srl
from structured_rl.search.structured import bound
from structured_rl.simulation.steps import feasible_within, setting_within
from structured_rl.witness.proofs import FalseProof


def test_del_explores_only_at_rates_that_the_exact_check_accepts(monkeypatch):
    mdp, structure = srl.load("two-cluster")
    feasible = feasible_within(setting_within(mdp, zeta="1/10"), structure)
    assert feasible.contains(feasible.cheapest())
    search = bound.find_structured_proof

    def too_hopeful(*arguments):
        proof = search(*arguments)
        return replace(proof, rates={z: rate / 2 for z, rate in proof.rates.items()})

    monkeypatch.setattr(bound, "find_structured_proof", too_hopeful)
    with pytest.raises(FalseProof):
        feasible.cheapest()
