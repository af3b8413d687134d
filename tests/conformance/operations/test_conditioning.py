from fractions import Fraction
from types import SimpleNamespace

import pytest

import structured_rl
from examples.adapters import numpy_policy_iteration as howard
from structured_rl_check.conformance import Settings, conform
from tests.helpers.conformance import failed


@pytest.mark.parametrize(
    ("error", "tolerance", "passes"), [(4e-7, "5e-7", True), (1e-6, "5e-7", False), (1e-6, 1e-5, True)]
)
def test_the_tolerance_on_a_well_conditioned_model(error, tolerance, passes):
    adapter = SimpleNamespace(gain=lambda *model: howard.gain(*model) + error)
    assert (failed(adapter, only=["square"], tolerance=tolerance) == []) == passes


def test_the_tolerance_follows_the_conditioning():
    adapter = SimpleNamespace(gain=lambda *model: howard.gain(*model) + 1e-5)
    assert failed(adapter, only=["square", "slow-4096"]) == ["gain/square"]


def test_what_doubles_cannot_resolve_is_held_only_against_an_exact_adapter():
    leak = Fraction(1, 2**50)
    model = structured_rl.MDP([[[1 - leak, leak]], [[0, 1]]], [[0], [1]])
    settings = Settings(models=[model], only=["model-1", "one-pair"])
    floats, exact = (SimpleNamespace(gain=lambda _, r: [row[0] for row in r], arithmetic=a) for a in ("float", "exact"))
    assert conform(floats, settings).results[0].not_judged == {"doubles cannot resolve the case": ["model-1"]}
    assert not conform(exact, settings).passed
