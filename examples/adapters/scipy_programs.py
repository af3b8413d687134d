"""The gain, KL, Kinf and the covering program, each as SciPy would solve it. It shares no code with ours."""

import numpy as np
from scipy.optimize import brentq, linprog
from scipy.special import rel_entr


def gain(transitions, rewards):
    """The least g with g ≥ p·g and g + h ≥ r + p·h at every pair (Puterman, Section 9.3)."""
    size = len(rewards)
    own = np.repeat(np.eye(size), [len(row) for row in rewards], axis=0)
    drift = np.vstack(transitions) - own
    rows = np.block([[drift, 0 * own], [-own, drift]])
    bounds = np.concatenate([np.zeros(len(own)), -np.concatenate(rewards)])
    return linprog([1] * size + [0] * size, rows, bounds, bounds=(None, None)).x[:size]


def kl(p, q):
    return rel_entr(p, q).sum()


def _tilt(p, distance, price):
    """The s ≥ 0 at which p / (s + price · distance) sums to 1, or 0 if the best outcome takes the rest."""
    p, distance = p[p > 0], distance[p > 0]

    def excess(level):
        return (p / (level + price * distance)).sum() - 1

    level = brentq(excess, 1e-200, 2, xtol=1e-15, maxiter=2000) if excess(1e-200) > 0 else 0
    return level, p @ np.log(level + price * distance) + 1 - level


def kinf(p, mean, bias, threshold):
    """The dual, whose slope in the price is the tilted laws' mean distance below the best, less what is allowed."""
    p, h = np.array(p), np.array(bias)
    allowed = 1 + h.max() - threshold
    if mean + p @ h >= threshold:
        return 0
    if allowed <= 0:
        return np.inf
    laws = (np.array([1 - mean, mean]), np.array([1.0, 0.0])), (p, h.max() - h)

    def slope(price):
        return sum(1 - _tilt(*law, price)[0] for law in laws) / price - allowed

    price = brentq(slope, 1e-7, 3 / allowed)
    return sum(_tilt(*law, price)[1] for law in laws) - price * allowed


def covering_rates(costs, weights):
    return linprog(costs, -np.array(weights), -np.ones(len(weights))).x
