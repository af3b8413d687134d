"""Confusing models that change several pairs of one policy, in floating point."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from structured_rl.search.communicating.arrays import Arrays, Indices, solved
from structured_rl.search.communicating.routes import Routes
from structured_rl.search.communicating.tilts import Tilted, Tilting, tilt_each_pair
from structured_rl.search.conic import Array
from structured_rl.witness.proofs import Alternative

_DISCOUNT = 1 - 1e-12
"""Discounting makes the equations of every policy regular, multichain ones too."""
_TILTS = 8
_BISECTIONS = 12


@dataclass(frozen=True, eq=False)
class Candidate:
    """KL at each costly pair, and the way to the exact model, which is built only if it turns out to bind."""

    weights: Array
    exact: Callable[[], Alternative]
    is_exact: bool = False


def single_pair_models(routes: Routes) -> list[Candidate]:
    """Unlike those of `Routes`, these keep to what is known."""
    model = routes.model
    tilted, needs = tilt_each_pair(model, routes.totals)
    usable = np.flatnonzero(np.isfinite(needs) & (needs > 0)).tolist()
    return [_candidate(model, tilted, k, routes.policies[k], model.costly[k]) for k in usable]


def whole_policy_models(routes: Routes, starts: Indices, rates: Array) -> list[Candidate]:
    """From the single-pair models of these costly pairs, spread the change over the policy so that Σ η KL falls.

    Each pair is tilted in proportion to ν/η, where ν is the policy's stationary law. Then the policy is improved.
    """
    model = routes.model
    eta = np.full(len(model.pairs), np.inf)
    eta[model.costly] = rates
    origins, policies = model.state[model.costly[starts]], routes.policies[starts]
    transitions, rewards = _chains(model, tilt_each_pair(model, routes.totals)[0], routes.policies, starts)
    for _ in range(_TILTS):
        policies, transitions, rewards = _improved(model, policies, transitions, rewards, origins)
        nu, w = _stationary_law(transitions, origins), _values(model, transitions, rewards)
        tilting = Tilting(model, policies, w, np.where(nu > 1e-9, nu, 0) / eta[policies])
        t = np.nan_to_num(tilting.solve(nu, margin=0.01))
        transitions, rewards = _chains(model, tilting.at(t), policies)

    tilted, passes = _just_past_the_gain(model, tilting, t, origins)
    favoured = policies[np.arange(len(starts)), (nu * model.is_costly[policies]).argmax(axis=1)]
    return [_candidate(model, tilted, k, policies[k], favoured[k]) for k in np.flatnonzero(passes).tolist()]


def _chains(model: Arrays, tilted: Tilted, policies: Indices, rows: Indices | None = None) -> tuple[Array, Array]:
    """The transition matrix and the mean rewards of each policy in its tilted model."""
    rows = np.arange(len(policies)) if rows is None else rows
    transitions, rewards = model.transitions[policies[rows]], model.rewards[policies[rows]]
    pairs, batch = tilted.pairs[rows], np.arange(len(rows))[:, None]
    states = model.state[pairs]
    moved = tilted.p.masses[rows] - model.p[pairs]
    np.add.at(transitions, (batch[..., None], states[..., None], model.successors[pairs]), moved)
    transitions[batch, states, tilted.best[rows, None]] += tilted.p.to_best[rows]
    rewards[batch, states] += tilted.q.rise[rows]
    return transitions, rewards


def _discounted(transitions: Array) -> Array:
    return np.eye(transitions.shape[-1]) - _DISCOUNT * transitions


def _stationary_law(transitions: Array, origins: Indices) -> Array:
    nu = np.maximum(solved(_discounted(transitions).swapaxes(1, 2), np.eye(transitions.shape[-1])[origins]), 0)
    nu /= nu.sum(axis=1, keepdims=True)
    return nu


def _values(model: Arrays, transitions: Array, rewards: Array) -> Array:
    """The bias, up to a constant. Solving once more without the gain keeps its digits."""
    systems = _discounted(transitions)
    gains = (1 - _DISCOUNT) * solved(systems, rewards - model.gain).max(axis=1, keepdims=True)
    return solved(systems, rewards - model.gain - gains)


def _excess(model: Arrays, transitions: Array, rewards: Array, origins: Indices) -> Array:
    """The gain above g."""
    values = solved(_discounted(transitions), rewards - model.gain)
    return (1 - _DISCOUNT) * values[np.arange(len(origins)), origins]


def _improved(
    model: Arrays, policies: Indices, transitions: Array, rewards: Array, origins: Indices
) -> tuple[Indices, Array, Array]:
    """Switch to a pair that is worth more in φ than the policy's own is after its tilt.

    A policy that earns less than g stays as it is, or it would turn into φ's optimal one.
    """
    w = _values(model, transitions, rewards)
    own = rewards + np.einsum("bxy,by->bx", transitions, w)
    values = model.rewards + w @ model.transitions.T
    greedy = model.greedy(values)
    better = np.take_along_axis(values, greedy, axis=1) > own + 1e-7 * (1 + np.ptp(w, axis=1, keepdims=True))
    better &= _excess(model, transitions, rewards, origins)[:, None] > 0
    return (
        np.where(better, greedy, policies),
        np.where(better[..., None], model.transitions[greedy], transitions),
        np.where(better, model.rewards[greedy], rewards),
    )


def _just_past_the_gain(model: Arrays, tilting: Tilting, t: Array, origins: Indices) -> tuple[Tilted, Array]:
    """Bisect on t for a gain just above g. Also says which models reach it."""
    margin = 1e-10 * (1 + tilting.below_best.max(axis=1))

    def passes(t: Array) -> Array:
        transitions, rewards = _chains(model, tilting.at(t), tilting.pairs)
        return np.array(_excess(model, transitions, rewards, origins) > margin)

    low, high = t / 1.2, 1.2 * t
    for _ in range(_BISECTIONS):
        middle = np.sqrt(low * high)
        enough = passes(middle)
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    return tilting.at(high), passes(high)


def _candidate(model: Arrays, tilted: Tilted, k: int, policy: Indices, favoured: int) -> Candidate:
    weights = np.zeros(len(model.pairs))
    weights[tilted.pairs[k]] = tilted.divergences[k] * (tilted.prices[k] > 0)
    changed = np.flatnonzero(tilted.prices[k] > 0)
    laws = [each[k, changed] for each in (tilted.p.masses, tilted.p.to_best, tilted.q.masses, tilted.q.to_best)]
    exact = partial(_exact, model, tilted.pairs[k, changed], laws, tilted.best[k], policy, favoured)
    return Candidate(weights[model.costly], exact)


def _exact(model: Arrays, pairs: Indices, laws: list[Array], best: int, policy: Indices, favoured: int) -> Alternative:
    phi, changes = model.setting.model, {}
    for i, p, to_best, q, to_one in zip(pairs, *laws):
        kernel = model.exact_kernel(i, p, to_best, best, q, to_one)
        if kernel != phi[model.pairs[i]]:
            changes[model.pairs[i]] = kernel
    return Alternative(model.pairs[favoured], changes, model.exact_policy(policy))
