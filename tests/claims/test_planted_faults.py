"""The claims can fail: each fault is planted in the source of one function of the specification."""

import pytest
from hypothesis import Phase

from structured_rl.spec import algorithm, confusing, covering, decoupling, kinf, relaxations
from structured_rl.spec.setting import Setting
from structured_rl_check.claims import DEFAULT_EXAMPLES, check_claims
from tests.helpers.planting import plant

WEIGHT = relaxations.paper_weight
FAULTS = [
    (WEIGHT, "** 2 / 2", "** 2 / 2 * 16", "un-inclusion lip-inclusion lip-inclusion-certified unstructured-bound"),
    (WEIGHT, "** 2 / 2", "** 2 / 2 * 16", "pinsker-step unstructured-algebra lipschitz-algebra"),
    (WEIGHT, "** 2 / 2", "** 2 / 3", "unstructured-algebra covering-algebra"),
    (WEIGHT, "- 2 * c", "- c", "lipschitz-algebra"),
    (WEIGHT, "- 2 * c", "- 3 * c", "covering-algebra"),
    (WEIGHT, "- 2 * c", "", "lip-inclusion"),
    (WEIGHT, " / (setting.span + 1)", "", "un-inclusion"),
    (relaxations.sharp_weight, "return 2 *", "return 4 *", "sharp-inclusion pinsker-step"),
    (algorithm.exploration_level, "(1 + gamma) *", "(1 + gamma) / 2 *", "del-phases"),
    (algorithm.step, "if all(", "if any(", "del-phases"),
    (algorithm.step, "+ 1 for a in optimal", "for a in optimal", "del-phases"),
    (algorithm.step, "if min(N[x])", "if max(N[x])", "del-phases"),
    (algorithm.step, "if F is None and algorithm.repaired", "if False", "theorem-4 theorem-4-repaired"),
    (algorithm.estimation_level, "(1 + log(log", "(2 + log(log", "del-phases"),
    (algorithm.least_played, "min(actions", "max(actions", "del-phases"),
    (Setting.passes, "else value > threshold", "else value >= threshold", "key-lemma"),
    (confusing._dominates, "if not keeps_support(phi[z], psi[z])", "if False", "key-lemma"),
    (covering.P, "return (minimise", "return 2 * (minimise", "theorem-1"),
    (decoupling.F_decoupled, "z: divergence(", "z: 2 * divergence(", "single-pair"),
    (decoupling.lemma_1, "(psi1)) or ", "(psi1)) and ", "decoupling"),
    (kinf.kinf_below, "+ 2 - nu1", "+ 3 - nu1", "kinf-duality"),
]


MORE_EXAMPLES = {" / (setting.span + 1)": 1500}
"""The default cases can miss this fault. Hypothesis varies them with the modules that earlier tests have loaded."""


@pytest.fixture(autouse=True)
def no_shrinking(monkeypatch):
    monkeypatch.setattr("structured_rl_check.claims.sampling.PHASES", [Phase.generate])


@pytest.mark.parametrize(
    ("function", "old", "new", "names"), FAULTS, ids=[f"{f.__name__}: {old} to {new}" for f, old, new, _ in FAULTS]
)
def test_a_planted_fault_fails_these_claims(function, old, new, names, monkeypatch):
    plant(monkeypatch, function, old, new)
    report = check_claims(*names.split(), examples=MORE_EXAMPLES.get(old, DEFAULT_EXAMPLES))
    reasons = {name: failure.reason for name, failure in report.failures.items()}
    assert set(reasons) == set(names.split())
    assert all("is false" in reason for reason in reasons.values()), reasons
