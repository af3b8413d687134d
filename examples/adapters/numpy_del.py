"""Algorithm 1 in floating point. It shares no code with ours.

The file is DEL with no structure. numpy_del.py:Un and numpy_del.py:Lip take F_un and F_lip as the feasible set,
and numpy_del.py:Tight is del-tight. numpy_del.py:Learner is the first of these as a learner.
"""

import math

import numpy as np
from scipy.optimize import brentq, linprog

TIE = 1e-9


def log(u):
    return math.log(u) if u > 1 else 0


def cesaro_limit(chain):
    """It is the plain limit of (I + P) / 2."""
    limit = (np.eye(len(chain)) + chain) / 2
    for _ in range(40):
        limit = limit @ limit
        limit /= limit.sum(axis=1, keepdims=True)
    return limit


def plan(P, r, C):
    """The gain by state and a bias of the model restricted to C. From t = 6 on, that model may be multichain."""
    states = np.arange(len(r))
    policy = C.argmax(axis=1)
    for _ in range(100):
        limit = cesaro_limit(P[states, policy])
        g = limit @ r[states, policy]
        system = np.eye(len(r)) - P[states, policy] + limit
        h = np.linalg.solve(system, r[states, policy] - g)
        next_gain = np.where(C, P @ g, -np.inf)
        Q = np.where(next_gain > next_gain.max(axis=1, keepdims=True) - TIE, r + P @ h, -np.inf)
        improves = Q.max(axis=1) > Q[states, policy] + TIE
        if not improves.any():
            break
        policy = np.where(improves, Q.argmax(axis=1), policy)
    return g, h


def tilt(law, price):
    """The p′ that minimises KL(p, p′) + price · E′[loss], for a law of (chance, loss): its KL and its mean loss."""

    def excess(level):
        return sum(chance / (level + price * loss) for chance, loss in law) - 1

    level = brentq(excess, 1e-12, 2) if excess(1e-12) > 0 else 0  # At 0, an unseen outcome without loss takes the rest.
    return sum(chance * math.log(level + price * loss) for chance, loss in law), (1 - level) / price


def kinf_of(p, mean, h, threshold):
    """The least KL(p, p′) + kl(mean, mean′) with mean′ + p′·h ≥ threshold. A loss is a distance below the best."""
    rewards = [(chance, loss) for chance, loss in [(mean, 0), (1 - mean, 1)] if chance]
    states = [(chance, max(h) - value) for chance, value in zip(p, h) if chance]
    room = 1 + max(h) - threshold

    def excess(price):
        return tilt(rewards, price)[1] + tilt(states, price)[1] - room

    if room < 1e-8:  # No law reaches the threshold.
        return 1e99
    if excess(1e-6) <= 0:  # The law itself nearly does.
        return 1e-99
    price = brentq(excess, 1e-6, 3 / room)
    return tilt(rewards, price)[0] + tilt(states, price)[0]


def distances(points, exponent):
    points = np.array(points)
    return np.linalg.norm(points[:, None] - points, axis=2) ** exponent


def del_action(counts, earned, state, gamma, structure, variant="del"):
    counts, x = np.array(counts), state
    N = counts.sum(axis=2)
    visits = N.sum(axis=1)
    visits[x] += 1
    t = visits.sum()
    P = np.where(N[..., None] > 0, counts / np.maximum(N, 1)[..., None], 1 / len(N))
    r = earned / np.maximum(N, 1)

    C = np.array([N[y] >= log(visits[y]) ** 2 for y in range(len(N))])
    gains, h = plan(P, r, C)
    shortfall = (gains + h)[:, None] - r - P @ h
    optimal = C & (shortfall < TIE)
    zeta = 1 / (1 + log(log(t)))
    if variant == "del-tight":
        zeta = TIE
    gamma_t = (1 + gamma) * (1 + log(t))

    def least_played(among):
        return np.where(among, N[x], np.inf).argmin()

    if all(N[x][optimal[x]] < log(visits[x]) ** 2 + 1):  # Monotonize
        return least_played(optimal[x])
    if any(N[x] < log(visits[x]) / (1 + log(log(visits[x])))):  # Estimate
        return N[x].argmin()
    if np.ptp(gains) > TIE:  # There are no gaps, and the paper does not say what to play.
        return N[x].argmin()

    g = gains[0]
    delta = np.where(shortfall > zeta, shortfall, 0)
    eta = np.where(delta == 0, np.inf, 0)
    ys, actions = np.nonzero(~optimal)
    F_is_empty = any(delta[ys, actions] == 0)
    if variant == "del-tight":  # Its repair: the pairs with a gap keep their rates, even if F is empty.
        ys, actions = np.nonzero(delta > 0)
    gaps = delta[ys, actions]
    if all(gaps > 0):  # F is {η : weights @ η ≥ 1}, over the suboptimal pairs.
        H = h.max() - h.min()
        if variant in ("del", "del-tight"):
            pairs = zip(P[ys, actions].tolist(), r[ys, actions].tolist(), h[ys].tolist())
            weights = np.diag([kinf_of(p, mean, h.tolist(), g + own - zeta) for p, mean, own in pairs])
        elif variant == "del-un":
            weights = np.diag((gaps / (H + 1)) ** 2 / 2)
        else:
            c = structure["L"] * distances(structure["states"], structure["alpha"])[ys][:, ys]
            c += structure["L_prime"] * distances(structure["actions"], structure["alpha_prime"])[actions][:, actions]
            weights = np.maximum(gaps[:, None] / (H + 1) - 2 * c, 0) ** 2 / 2
        if not F_is_empty and all(weights @ N[ys, actions] / gamma_t >= 1):  # Exploit
            return least_played(optimal[x])
        if variant == "del-lip":
            eta[ys, actions] = linprog(gaps, -weights, -np.ones(len(gaps))).x
        else:
            eta[ys, actions] = 1 / weights.diagonal()
    return least_played(N[x] <= eta[x] * gamma_t)  # Explore


class Un:
    del_variant = "del-un"

    def del_action(self, counts, earned, state, gamma, structure):
        return del_action(counts, earned, state, gamma, structure, self.del_variant)


class Lip(Un):
    del_variant = "del-lip"


class Tight(Un):
    del_variant = "del-tight"


class Learner:
    del_variant = "del"

    def __init__(self, states, actions, gamma=1, structure=None):
        self.shape, self.gamma, self.structure = (states, actions), gamma, structure

    def reset(self, state):
        self.counts = np.zeros((*self.shape, self.shape[0]), int)
        self.earned = np.zeros(self.shape)

    def play(self, state):
        return del_action(self.counts, self.earned, state, self.gamma, self.structure, self.del_variant)

    def update(self, state, action, reward, next_state):
        self.counts[state, action, next_state] += 1
        self.earned[state, action] += reward
