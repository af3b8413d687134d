"""The fuzzing targets stay runnable."""

import pytest

from campaigns.fuzz.targets import check, seeds


@pytest.mark.parametrize("name", ["json", "csv", "npz", "prism", "drn"])
def test_each_seed_is_a_model_and_half_of_it_is_not(name):
    for seed in seeds(name):
        assert check(name, seed)
        assert not check(name, seed[: len(seed) // 2])
