"""Minimise Σ η KL over a system in floating point, by Newton steps that are quadratic programs.

An exponential cone cannot be rescaled, so it cannot resolve a KL of 1e-12. A quadratic model can.
"""

from collections.abc import Mapping

import numpy as np

from structured_rl.search.conic import Array
from structured_rl.search.structured.scaling import FloatSolution, FloatSystem
from structured_rl.spec.model import Pair

_MARGIN = 1e-3
_WIDE_MARGIN = 0.3
"""The solver's errors are larger beside rare outcomes. With more room to spare, less of the inner point cures them."""
_RATE_RANGE = 1e10
_MAX_STEPS = 40


def inner_point(floats: FloatSystem) -> FloatSolution:
    """A short step that meets the inequalities with room to spare, and may leave φ's zeros at 0."""
    if floats.has_tails:
        found = _with_margin(floats, _WIDE_MARGIN)
        if found.step is not None:
            return found
    return _with_margin(floats, _MARGIN)


def _with_margin(floats: FloatSystem, share: float) -> FloatSolution:
    size, unit = floats.system.probabilities, floats.unit
    margin = np.where(floats.on_model, share * np.clip(np.abs(floats.room), unit / 100, unit), 0)
    signs = floats.place_of_sign[:size]
    margin[signs] = _MARGIN * np.minimum(floats.room[signs], unit)
    curvature, slope = np.zeros((2, len(floats.base)))
    curvature[:size] = 1 / np.maximum(floats.base, unit * floats.scales)[:size]
    slope[:size] = (floats.base[:size] == 0) * min(1, 1e3 * unit)
    return floats.solve(curvature, slope, floats.room - margin, unit)


def minimise(
    floats: FloatSystem, rates: Mapping[Pair, float], start: Array, accuracy: float
) -> tuple[FloatSolution, float]:
    """At the minimum, each outcome of φ has a price with ψ(y) · price(y) = η p(y). Newton's method moves both factors.

    The start need not be feasible. Also returns about Σ η KL.
    """
    on = floats.support
    p = floats.base[on]
    step = np.maximum(start, (1e-6 - 1) * floats.base)
    eta = _rates_by_variable(floats, rates, step)
    price = eta[on] * p / (p + step[on])
    value = max(1.0, _information(floats, eta, step))
    rare = np.isin(on, floats.rare)
    best = FloatSolution(None, np.zeros(len(floats.norms)), np.zeros(len(eta)))
    for _ in range(_MAX_STEPS):
        psi = p + step[on]
        curvature, slope = np.zeros(len(eta)), eta.copy()
        curvature[on] = price / psi
        slope[on] = (eta[on] - price) * step[on] / psi
        found = floats.solve(curvature, slope, floats.room, floats.unit_near(step), value)
        if found.step is None:
            break
        best = found
        move = (found.step - step)[on]
        new_price = (eta[on] * p - price * move) / psi
        # Each product ψ · price now misses its goal by the product of the two changes.
        miss = np.abs(move * (new_price - price))
        # Both factors must stay positive, so neither may fall below a tenth at once.
        step = found.step.copy()
        step[on] = np.maximum(step[on], psi / 10 - p)
        price = np.maximum(new_price, price / 10)
        if rare.any():
            whole_price = new_price + found.sign_duals[on]
            centred, distance = _recentred(p, eta[on], psi + move, whole_price, floats.unit / 10)
            step[on[rare]] = (centred - p)[rare]
            price[rare] = (eta[on] * p / centred)[rare]
            miss[rare] = distance[rare]
        error = np.minimum(miss, miss**2 / (eta[on] * p)).sum()
        previous_value, value = value, max(1.0, _information(floats, eta, step))
        if error <= accuracy * value and previous_value < 4 * value:
            break
    return best, _information(floats, eta, step)


def _recentred(p: Array, eta: Array, psi: Array, price: Array, length: float) -> tuple[Array, Array]:
    """The nearest ψ on the curve ψ · price = η p, and about what Σ η KL loses by being off it.

    For a rare outcome the curve hugs its axes: either ψ or the price is nearly 0, and Newton's steps would need dozens
    of tenths to turn the corner. Keeping ψ − length · price / η fixed turns it at once.
    """
    half = (psi - length * price / eta) / 2
    larger_root = np.abs(half) + np.sqrt(half**2 + length * p)
    centred = np.where(half > 0, larger_root, length * p / larger_root)
    return centred, np.abs(psi * price - eta * p) + np.minimum(price, 0) ** 2 / eta


def _information(floats: FloatSystem, eta: Array, step: Array) -> float:
    """About Σ η KL. As each law's steps sum to 0, an outcome adds p (t − log(1 + t)) with t = d/p, or d if p = 0."""
    p = floats.base[floats.support]
    t = np.maximum(step[floats.support] / p, 1e-15 - 1)
    terms = np.maximum(step, 0)
    terms[floats.system.probabilities :] = 0
    terms[floats.support] = p * np.where(np.abs(t) < 1e-5, t * t / 2, t - np.log1p(t))
    return float(eta @ terms)


def _rates_by_variable(floats: FloatSystem, rates: Mapping[Pair, float], step: Array) -> Array:
    """Rates that are too small or too large to matter are clipped, so that the solver can tell them from 0 and ∞."""
    least_kl = (floats.unit * floats.finest_scale) ** 2
    kl = max(_information(floats, np.ones(len(step)), step), least_kl)
    low, high = 1 / _RATE_RANGE / kl, _RATE_RANGE / least_kl
    eta = np.zeros(len(step))
    for (z, _), variables in floats.system.laws.items():
        eta[variables.start : variables.stop] = min(max(rates.get(z, 0.0), low), high)
    return eta
