"""Discretised Gaussian kernels, whose least probabilities lie far below what a float solver can see."""

from fractions import Fraction as F
from pathlib import Path

import pytest

import structured_rl as srl
from tests.helpers.certified import certified_bound
from tests.helpers.narrow_kernels import gaussian_model, narrow_model

MODELS = {
    "σ = 0.1": lambda: srl.load(Path(__file__).parents[2] / "data" / "narrow-kernels.json"),
    "σ = 0.08, a strong drift": lambda: gaussian_model(8, 0.08, [-0.064, 0.064], peak=1),
    "σ = 0.05, the peak in the middle": lambda: gaussian_model(10, 0.05, [-0.03, 0.03], peak=0.5),
    "σ = 0.03, down to 1e-260": lambda: gaussian_model(12, 0.03, [-0.04, 0.04]),
    "three actions": lambda: gaussian_model(7, 0.09, [-0.042, 0, 0.042], peak=1),
    "tails cut off": lambda: gaussian_model(10, 0.035, [-0.03, 0.03], slack=1.01, cutoff=1e-10),
    "a plane": lambda: gaussian_model(3, 0.1, [-0.2, 0.2], slack=1.01, dimension=2),
    "an inner point with little room": lambda: narrow_model(46),
    "a gap of 1e-4": lambda: narrow_model(56),
    "16 states": lambda: gaussian_model(16, 0.1, [-0.05, 0.05]),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_width_is_reached_in_a_few_rounds_and_verifies(name):
    mdp, structure = MODELS[name]()
    messages = []
    bound = certified_bound(mdp, structure, messages.append)
    assert bound.width <= F(1, 10**6)
    assert bound.upper < srl.bounds(mdp).K_unstructured.lower, "the structure does not matter, so nothing was searched"
    assert any("round 1," in message for message in messages)
    assert not any("round 15," in message for message in messages)
