"""The pages about the claims say what the code does."""

import pkgutil
import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from structured_rl_check import strategies
from structured_rl_check.claims.catalogue import CLAIMS, select
from structured_rl_check.coq import development

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def map_rows():
    lines = page("specification.md").partition("## The paper map")[2].splitlines()
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if line.startswith("| ")]
    return [row for row in rows if row[0].strip() not in ("In the paper", "Ours")]


def test_every_function_of_the_map_exists():
    for _, functions, _ in map_rows():
        names = re.findall("`(.+?)`", functions)
        assert names
        assert all(callable(found) or isinstance(found, property | cached_property) for found in map(resolve, names))


def resolve(name):
    return pkgutil.resolve_name(f"structured_rl.spec.{name}")


def test_the_map_has_every_claim_and_marks_the_proved_and_the_refuted_ones():
    mapped = {found for _, _, claims in map_rows() for found in re.findall("`(.+?)`( [†✓])?", claims)}
    marks = {"refuted": " †", "proved": " ✓"}
    assert mapped == {(name, marks.get(claim.verdict, "")) for name, claim in CLAIMS.items()}


def test_the_map_has_every_numbered_statement():
    topics = " ".join(topic for topic, _, _ in map_rows())
    numbered = ["Lemma 1", "Algorithm 1", "(L1)", "(L2)"] + [f for n in "1234" for f in (f"Theorem {n}", f"({n})")]
    assert [name for name in numbered if name not in topics] == []


def test_each_refuted_claim_stands_under_its_kind_of_erratum_with_its_correction():
    for claim in select(["refuted"]):
        (part,) = [
            text for text in page("errata.md").split("\n## ")[1:] if claim.erratum in text.splitlines()[0].lower()
        ]
        errata = part.split("\n### ")
        assert any(f"claim `{claim.id}`" in text and f"(`{claim.corrected}`)" in text for text in errata), claim.id


def test_the_counts_by_verdict_are_current():
    stated = {verdict: int(count) for verdict, count in re.findall(r"^\| `(\w+)` \| (\d+) \|", page("claims.md"), re.M)}
    assert stated == Counter(claim.verdict for claim in CLAIMS.values())


def test_every_strategy_is_documented():
    assert [name for name in strategies.__all__ if not re.search(f"`{name}[`(]", page("properties.md"))] == []


def test_every_coq_theorem_is_listed():
    assert [name for name in development.theorems() if f"`{name}`" not in page("proofs.md")] == []
