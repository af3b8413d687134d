import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit


@pytest.mark.parametrize(
    ("means", "structure", "advice"),
    [
        (
            ["0.1", "0.2", "0.3000000000000001234567"],
            srl.LinearInFeatures([[[1], [2], [3]]], "rewards"),
            "1.2e-16, which looks like rounding",
        ),
        ([0.1, 0.2, 0.55], srl.LinearInFeatures([[[1], [2], [3]]], "rewards"), "0.25: correct the model"),
        ([0.2, "0.300000001"], srl.Lipschitz([0], [0, 1], 0, 0.1), "1e-9, which looks like rounding"),
        ([0.9, 0.1, 0.3], srl.Unimodal(), "0.2: correct the model"),
    ],
)
def test_a_model_outside_is_told_how_far_and_what_to_do(means, structure, advice):
    assert f"about {advice}" in srl.bounds(bandit(means), structure).reasons["K_structured"]
