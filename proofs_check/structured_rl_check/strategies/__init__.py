"""Hypothesis strategies for your own tests. They build valid values directly, and shrink to small fractions."""

from structured_rl_check.strategies.kinds import (
    all_ergodic_models,
    all_models,
    communicating_models,
    ergodic_models,
    models,
    multichain_models,
    nearly_tied_models,
    periodic_models,
    policies,
    slowly_mixing_models,
    tied_models,
)
from structured_rl_check.strategies.laws import bernoulli_laws, distributions, kernels, reward_laws, unit_fractions
from structured_rl_check.strategies.structured import lipschitz_models, models_inside

__all__ = [
    "all_ergodic_models",
    "all_models",
    "bernoulli_laws",
    "communicating_models",
    "distributions",
    "ergodic_models",
    "kernels",
    "lipschitz_models",
    "models",
    "models_inside",
    "multichain_models",
    "nearly_tied_models",
    "periodic_models",
    "policies",
    "reward_laws",
    "slowly_mixing_models",
    "tied_models",
    "unit_fractions",
]
