"""Lipschitz models whose transitions are a Gaussian kernel on a grid, as one would write them with NumPy."""

import math
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np

import structured_rl as srl


def gaussian_model(states, sigma, drifts, peak=0, slack=1.1, dimension=1, cutoff=0):
    """Action a moves each coordinate by about drifts[a], on a grid of `states` points a side. Rewards peak at `peak`.

    Densities below the cutoff become 0. The constants are `slack` times the least that the model satisfies.
    """
    grid = np.array(list(product(np.linspace(0, 1, states).round(4), repeat=dimension)))
    actions = np.linspace(0, 1, len(drifts))
    centres = grid[:, None, None] + np.array(drifts)[:, None, None]
    densities = np.exp(-((grid - centres) ** 2).sum(-1) / (2 * sigma**2))
    densities[densities < cutoff] = 0
    rows = [[_normalised(row) for row in state] for state in densities.tolist()]
    place = grid.mean(1, keepdims=True)
    rewards = 0.3 + 0.4 * np.exp(-4 * (place - peak) ** 2) - 0.2 * actions * (1 - place / 2)
    mdp = srl.MDP(rows, rewards.round(4))
    least = srl.Lipschitz(grid, actions, 0, 0).least_constants(mdp)
    return mdp, srl.Lipschitz(grid, actions, *(Fraction(math.ceil(slack * float(L) * 1000), 1000) for L in least))


def narrow_model(seed):
    """From 6 to 12 states on a line, σ from 0.04 to 0.1, and two or three drifts of up to σ."""
    rng = Random(seed)
    sigma = rng.uniform(0.04, 0.1)
    drift = rng.uniform(0.3, 1) * sigma
    drifts = rng.choice([[-drift, drift], [drift, -drift], [-drift / 2, drift], [-drift, 0, drift]])
    return gaussian_model(rng.randint(6, 12), sigma, drifts, rng.choice([0, 0.3, 1]), rng.choice([1.01, 1.1]))


def _normalised(densities):
    total = sum(map(Fraction, densities))
    return [Fraction(density) / total for density in densities]
