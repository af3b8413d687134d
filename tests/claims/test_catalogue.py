"""Every claim runs, with few examples, and the catalogue is coherent."""

from pathlib import Path

import pytest

from structured_rl_check.claims.catalogue import CLAIMS, UnknownClaim, select
from structured_rl_check.claims.claim import VERDICTS
from structured_rl_check.claims.running import Batch, run_batch
from structured_rl_check.coq import development


@pytest.mark.parametrize("name", CLAIMS)
def test_claim(name):
    result = run_batch(Batch(name, examples=20, seed=0))
    assert result.failure is None, result.failure
    if CLAIMS[name].verdict == "asymptotic":
        assert result.notes
        assert result.counts.cases == 0
    else:
        assert not result.counts.is_vacuous
    assert result.counts.twin_refuted == (CLAIMS[name].verdict in ("proved", "sampled"))


def test_every_verdict_is_used():
    assert {claim.verdict for claim in CLAIMS.values()} == set(VERDICTS)


def test_corrections_and_ingredients_are_finite_claims_that_hold():
    named = [claim.corrected for claim in select(["refuted"])]
    named += [name for claim in select(["asymptotic"]) for name in claim.ingredients]
    assert {CLAIMS[name].verdict for name in named} <= {"proved", "exhausted", "sampled", "example"}


def test_each_proved_claim_names_theorems_that_coq_states():
    proved = {claim.id: claim.theorems for claim in select(["proved"])}
    assert {"theorem-1", "key-lemma", "decoupling", "single-pair", "un-inclusion", "lip-inclusion"} <= set(proved)
    assert all(proved.values())
    assert {name for claim in CLAIMS.values() for name in claim.theorems} <= set(development.theorems())


def test_the_released_ids_are_permanent():
    released = (Path(__file__).parent / "released-ids.txt").read_text(encoding="utf-8").split()
    assert len(released) == 67
    assert set(released) <= set(CLAIMS)


def test_selection():
    assert [claim.id for claim in select(["key-lemma", "gain-gap"])] == ["gain-gap", "key-lemma"]
    assert {claim.section for claim in select(["4"])} == {"4", "4.1", "4.2"}
    assert {claim.section for claim in select(["4.2"])} == {"4.2"}
    assert [claim.id for claim in select(["error"])] == ["optimality-equation-as-printed", "theorem-4"]
    assert [claim.id for claim in select(["typo"])] == ["unstructured-bound-as-printed"]
    assert select(["error", "typo", "caveat"]) == select(["refuted"])
    with pytest.raises(UnknownClaim, match="did you mean key-lemma"):
        select(["keylemma"])
