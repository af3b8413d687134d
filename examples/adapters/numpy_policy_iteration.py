"""Multichain policy iteration in NumPy (Puterman, Section 9.2). It shares no code with ours."""

import numpy as np

TIE = 1e-9


def _limit(chain):
    """The Cesàro limit of P, which is the plain limit of (I + P) / 2."""
    limit = (np.eye(len(chain)) + chain) / 2
    for _ in range(64):
        limit = limit @ limit
        limit /= limit.sum(axis=1, keepdims=True)
    return limit


def _evaluate(transitions, rewards, policy):
    chain = np.array([transitions[x][a] for x, a in enumerate(policy)])
    income = np.array([rewards[x][a] for x, a in enumerate(policy)])
    limit = _limit(chain)
    g = limit @ income
    return g, np.linalg.solve(np.eye(len(chain)) - chain + limit, income - g)


def _best(scores):
    return np.flatnonzero(scores >= scores.max() - TIE * max(1, abs(scores.max())))


def _solve(transitions, rewards):
    """The policy, g, h, and for each state r + p·h, at −∞ where the action loses gain."""
    rows, policy = [np.array(state) for state in transitions], [0] * len(rewards)
    while True:
        g, h = _evaluate(transitions, rewards, policy)
        keeps = [_best(p @ g) for p in rows]
        q = [np.where(np.isin(range(len(r)), kept), r + p @ h, -np.inf) for p, r, kept in zip(rows, rewards, keeps)]
        best = map(_best, q) if all(a in kept for a, kept in zip(policy, keeps)) else keeps
        better = [a if a in actions else actions[0] for a, actions in zip(policy, best)]
        if better == policy:
            return policy, g, h, q
        policy = better


def gain_of_policy(transitions, rewards, policy):
    return _evaluate(transitions, rewards, policy)[0]


def bias_of_policy(transitions, rewards, policy):
    return _evaluate(transitions, rewards, policy)[1]


def gain_optimal_policy(transitions, rewards):
    return _solve(transitions, rewards)[0]


def gain(transitions, rewards):
    return _solve(transitions, rewards)[1]


def bias(transitions, rewards):
    return _solve(transitions, rewards)[2]


def gaps(transitions, rewards):
    return [q.max() - q for q in _solve(transitions, rewards)[3]]


def optimal_actions(transitions, rewards):
    return [_best(q) for q in _solve(transitions, rewards)[3]]
