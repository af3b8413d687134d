"""The closest models that raise r + p·w enough, for a whole batch at once in floating point.

As in `search.tilting`, a law p becomes p / (s + λd), where d is an outcome's distance below the best one.
"""

from dataclasses import dataclass

import numpy as np

from structured_rl.search.communicating.arrays import Arrays, Indices
from structured_rl.search.conic import Array

_MOST_STEPS = 60


@dataclass(frozen=True)
class TiltedLaws:
    masses: Array
    to_best: Array
    """The further mass on the best outcome."""
    divergence: Array
    rise: Array
    """Of the mean."""
    remaining: Array
    """The mean distance below the best outcome."""
    slope: Array
    """Of the rise, against λ."""


def tilt(p: Array, distances: Array, price: Array) -> TiltedLaws:
    """Along the last axis, with one price λ for each law."""
    penalty = np.where(p > 0, price[..., None] * distances, 1)
    level = np.ones(price.shape)
    level[price > 0] = _levels(p[price > 0], penalty[price > 0])
    scale = level[..., None] + penalty
    masses = p / scale
    curvatures = masses / scale
    to_best = np.where(level > 0, 0, np.maximum(1 - _sum(masses), 0))
    terms = np.where(abs(scale - 1) < 1e-5, p * (scale - 1) ** 2 / 2, p * np.log(scale) + masses - p)
    centre = np.where(level > 0, _sum(curvatures * distances) / _sum(curvatures), 0)
    return TiltedLaws(
        masses=masses,
        to_best=to_best,
        divergence=_sum(terms) + to_best,
        rise=_sum((p - masses) * distances),
        remaining=_sum(masses * distances),
        slope=_sum(curvatures * (distances - centre[..., None]) ** 2),
    )


def _levels(p: Array, penalty: Array) -> Array:
    """The s ≥ 0 at which each row of p / (s + penalty) sums to 1, or 0. From below, Newton's method is monotone."""
    level: Array = np.maximum((p - penalty).max(axis=1, initial=0), 1 - _sum(p * penalty))
    rising = np.arange(len(p))
    for _ in range(_MOST_STEPS):
        scale = level[rising, None] + penalty[rising]
        masses = p[rising] / scale
        total = _sum(masses)
        step = np.maximum(total * (total - 1) / _sum(masses / scale), 0)
        level[rising] += step
        rising = rising[step > 1e-9 * level[rising]]
        if not len(rising):
            break
    return level


def _sum(terms: Array) -> Array:
    """Along the last axis. It is short, and then a product is several times faster than `sum`."""
    return terms @ np.ones(terms.shape[-1])


@dataclass(frozen=True)
class Tilted:
    """A batch of models. Each changes its row of `pairs`, toward the state `best` and the reward 1."""

    pairs: Indices
    best: Indices
    prices: Array
    p: TiltedLaws
    q: TiltedLaws

    @property
    def divergences(self) -> Array:
        return np.maximum(self.p.divergence + self.q.divergence, 0)


class Tilting:
    """Each row of `pairs` has its own potential w, and is tilted with the prices t · shares for one number t."""

    def __init__(self, model: Arrays, pairs: Indices, w: Array, shares: Array) -> None:
        self.model, self.pairs, self.shares = model, pairs, shares
        self.best = w.argmax(axis=1)
        self.below_best = w.max(axis=1, keepdims=True) - w
        rows = np.arange(len(pairs))[:, None]
        self.distances = self.below_best[rows[..., None], model.successors[pairs]]
        self.room = 1 - model.gain + self.below_best[rows, model.state[pairs]]
        """How far the best reward and next state lie above g + w(x)."""
        if model.known.support:
            nearest = np.where(model.p[pairs] > 0, self.distances, np.inf).min(axis=-1)
            self.distances -= nearest[..., None]
            self.room -= nearest

    def at(self, t: Array) -> Tilted:
        model, prices = self.model, t[:, None] * self.shares
        p = tilt(model.p[self.pairs], self.distances, prices * (not model.known.transitions))
        q = tilt(model.q[self.pairs], 1 - model.payments[self.pairs], prices * (not model.known.rewards))
        return Tilted(self.pairs, self.best, prices, p, q)

    def solve(self, nu: Array, margin: float) -> Array:
        """The t at which Σ ν (r + p·w − g − w(x)) passes 0 by about this relative margin, or NaN if no t does.

        log(rise / remaining) is nearly linear in log t, so Newton's method runs on those, inside a bracket.
        """
        moves = self.shares > 0
        p_moves = moves & (not self.model.known.transitions)
        q_moves = moves & (not self.model.known.rewards)
        start = self.at(np.zeros(len(nu)))
        fixed = np.where(p_moves, 0, start.p.remaining) + np.where(q_moves, 0, start.q.remaining)
        allowed = (nu * (self.room - fixed)).sum(axis=1)
        shortfall = (nu * (start.p.remaining + start.q.remaining - self.room)).sum(axis=1)
        goal = np.log(shortfall / allowed) + margin
        solvable = (allowed > 0) & (shortfall > 0)

        log_t = np.where(solvable, -np.log(self.shares.max(axis=1)), 0)
        low, high = np.full(len(nu), -np.inf), np.full(len(nu), np.inf)
        for _ in range(_MOST_STEPS):
            now = self.at(np.exp(log_t))
            rise = (nu * (now.p.rise + now.q.rise)).sum(axis=1)
            remaining = (nu * (p_moves * now.p.remaining + q_moves * now.q.remaining)).sum(axis=1)
            slope = (nu * now.prices * (p_moves * now.p.slope + q_moves * now.q.slope)).sum(axis=1)
            miss = np.where(solvable, goal - np.log(np.maximum(rise, 1e-300) / remaining), 0)
            settled = ~(np.abs(miss) > margin / 10) | (high - low < 1e-12)
            if settled.all():
                break
            low, high = np.where(miss > 0, log_t, low), np.where(miss < 0, log_t, high)
            step = np.where(rise > 1e-12 * shortfall, miss / (slope / rise + slope / remaining), 1)
            newton = log_t + np.sign(miss) * np.fmin(np.abs(step), 5)
            inside = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
            log_t = np.where(settled | ~np.isfinite(inside), log_t, inside)
        return np.where(solvable, np.exp(log_t), np.nan)


def tilt_each_pair(model: Arrays, w: Array) -> tuple[Tilted, Array]:
    """Each costly pair alone, with its own row of w. Also 1/Kinf, which is 0 where the pair cannot rise enough."""
    ones = np.ones((len(model.costly), 1))
    tilting = Tilting(model, model.costly[:, None], w, ones)
    t = tilting.solve(ones, margin=1e-6)
    tilted = tilting.at(np.nan_to_num(t))
    return tilted, np.where(np.isnan(t), 0, 1 / tilted.divergences[:, 0])
