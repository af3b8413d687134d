from types import SimpleNamespace

from structured_rl.formats.examples.classic import lipschitz_bandit
from structured_rl_check.conformance import Settings, conform
from tests.helpers import right_adapters as right
from tests.helpers.conformance import failed


def test_the_structured_constant_agrees_with_the_lipschitz_bandit_program():
    bandits = ["lipschitz-bandit", "lipschitz-plane", "lipschitz-roots", "model-1"]
    report = conform(right.LipschitzBandit, Settings(only=bandits, models=[lipschitz_bandit(8)]))
    assert [len(result.passed) for result in report.results] == [4, 4]


def test_K_is_asked_about_communicating_models_only_on_request():
    """Theorem 2's formula holds on RiverSwim. On the cycle, a confusing model changes two pairs at once."""
    cases = ["K_unstructured/river-swim", "K_unstructured/bandit", "K_structured/two-step-cycle", "K_lip"]
    functions = {"K_unstructured": right.Paper().K_unstructured, "K_structured": lambda *_: 0.91024}
    ergodic = SimpleNamespace(**functions, structures=["known-transitions"])
    assert [len(result.passed) for result in conform(ergodic, Settings(only=cases)).results] == [1]
    wider = SimpleNamespace(**vars(ergodic), K_domain="communicating")
    unstructured, structured = conform(wider, Settings(only=cases)).results
    assert (len(unstructured.passed), structured.verdict) == (2, "fail")
    wider.K_structured = lambda *_: 1.9111391
    assert failed(wider, only=cases) == []
