"""Every claim runs, with few examples, and the catalogue is coherent."""

import pytest

from structured_rl_check.claims.catalogue import CLAIMS, UnknownClaim, select
from structured_rl_check.claims.claim import VERDICTS
from structured_rl_check.claims.running import Job, run_job


@pytest.mark.parametrize("name", CLAIMS)
def test_claim(name):
    result = run_job(Job(name, examples=20, seed=0))
    assert result.failure is None, result.failure
    if CLAIMS[name].verdict == "asymptotic":
        assert result.notes
        assert result.tally.cases == 0
    else:
        assert not result.tally.is_vacuous
    assert result.tally.twin_refuted == (CLAIMS[name].verdict == "sampled")


def test_every_verdict_is_used():
    assert {claim.verdict for claim in CLAIMS.values()} == set(VERDICTS)


def test_corrections_and_ingredients_are_finite_claims_that_hold():
    named = [claim.corrected for claim in select(["refuted"])]
    named += [name for claim in select(["asymptotic"]) for name in claim.ingredients]
    assert {CLAIMS[name].verdict for name in named} <= {"proved", "exhausted", "sampled"}


def test_selection():
    assert [claim.id for claim in select(["key-lemma", "gain-gap"])] == ["gain-gap", "key-lemma"]
    assert {claim.section for claim in select(["4"])} == {"4", "4.1", "4.2"}
    assert {claim.section for claim in select(["4.2"])} == {"4.2"}
    with pytest.raises(UnknownClaim, match="did you mean key-lemma"):
        select(["keylemma"])
