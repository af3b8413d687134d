"""K_Φ of a small communicating model from its definition, in floats. It reads only the model's tables.

Policies are listed. For each recurrent class, SciPy finds the closest model in which that class earns g, and a linear
program over whole flows prices those models. So `constant` can only fall short of K_Φ, where SciPy misses a model.
"""

import random
from fractions import Fraction as F
from itertools import compress, product

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import rel_entr

import structured_rl as srl


def small_model(seed):
    """Few distinct numbers make ties and several optimal classes common."""
    draw = random.Random(seed)
    size = draw.choice([2, 3, 3])
    while True:
        rows = [
            [{y: draw.randint(1, 2) for y in draw.sample(range(size), draw.choice([1, 1, 2]))} for _ in "ab"]
            for _ in range(size)
        ]
        transitions = [[{y: F(k, sum(row.values())) for y, k in row.items()} for row in state] for state in rows]
        mdp = srl.MDP(
            transitions,
            [[F(draw.choice([0, 1, 2, 2] if seed % 2 else [0, 1, 2, 3]), 4) for _ in "ab"] for _ in range(size)],
        )
        if not srl.is_communicating(mdp) or srl.is_ergodic(mdp):
            continue
        if seed % 6 or len(srl.bounds(mdp).problem.communicating.optimal_components) > 1:
            return mdp


def stationary(matrix):
    size = len(matrix)
    return np.linalg.lstsq(np.vstack([matrix.T - np.eye(size), np.ones(size)]), np.eye(size + 1)[-1], rcond=None)[0]


class BruteForce:
    def __init__(self, mdp, known_transitions):
        self.known_transitions, self.pairs, self.size = known_transitions, list(mdp.pairs), len(mdp.states)
        self.p, self.r = self.tables(mdp)
        self.classes = self.recurrent_classes(self.p)
        self.gain = self.best_gain(self.p, self.r)
        optimal = [c for c in self.classes if self.class_gain(self.p, self.r, c) > self.gain - 1e-12]
        self.free = sorted(set().union(*optimal))
        self.candidates = self.classes if known_transitions else self.closed_sets(optimal)

    def tables(self, mdp):
        p = np.array([mdp.transitions[x][a] for x, a in self.pairs], float)
        return p, np.array([mdp.mean_rewards[x][a] for x, a in self.pairs], float)

    def all_policies(self):
        return product(*([i for i, (y, _) in enumerate(self.pairs) if y == x] for x in range(self.size)))

    def recurrent_classes(self, p):
        found = set()
        for f in self.all_policies():
            reach = np.linalg.matrix_power(np.eye(self.size) + (p[list(f)] > 0), self.size) > 0
            recurrent = [x for x in range(self.size) if reach[reach[x], x].all()]
            found |= {tuple(f[y] for y in np.flatnonzero(reach[x])) for x in recurrent}
        return sorted(found)

    def closed_sets(self, optimal):
        """An alternative can join any closed set of pairs into one class, unless it holds an optimal class."""
        found = set()
        for f, kept in product(self.all_policies(), product([False, True], repeat=self.size)):
            pairs = tuple(compress(f, kept))
            is_closed = not self.p[list(pairs)][:, ~np.array(kept)].any()
            if pairs and is_closed and not any(set(each) <= set(pairs) for each in optimal):
                found.add(pairs)
        return sorted(found)

    def class_gain(self, p, r, pairs):
        states = [self.pairs[i][0] for i in pairs]
        return stationary(p[list(pairs)][:, states]) @ r[list(pairs)]

    def best_gain(self, p, r):
        return max(self.class_gain(p, r, pairs) for pairs in self.recurrent_classes(p))

    def divergences(self, p, r):
        return rel_entr(self.p, p).sum(axis=1) + rel_entr(self.r, r) + rel_entr(1 - self.r, 1 - r)

    def closest(self, eta, pairs):
        """KL by pair of the closest model in which these pairs are closed and earn g, or None."""
        moving = [i for i in pairs if i not in self.free]
        states = [self.pairs[i][0] for i in pairs]
        width = 1 if self.known_transitions else 1 + len(states)

        def model(x):
            p, r, x = self.p.copy(), self.r.copy(), x.reshape(-1, width)
            r[moving] = x[:, 0]
            if not self.known_transitions:
                p[np.ix_(moving, states)] = x[:, 1:] / x[:, 1:].sum(axis=1, keepdims=True)
            return p, r

        def excess(x):
            return self.class_gain(*model(x), pairs) - self.gain

        if not moving:
            return None
        start = np.hstack([np.full((len(moving), 1), 0.9), 0.9 * self.p[moving][:, states] + 0.05])[:, :width].ravel()
        result = minimize(
            lambda x: eta[moving] @ self.divergences(*model(x))[moving] / eta[moving].max(),
            start,
            bounds=[(1e-9, 1 - 1e-9)] * len(start),
            constraints={"type": "ineq", "fun": excess},
            options={"ftol": 1e-13, "maxiter": 200},
        )
        return self.divergences(*model(result.x)) if excess(result.x) > -1e-10 else None

    def closest_models(self, eta):
        return [kl for pairs in self.candidates if (kl := self.closest(eta, pairs)) is not None]

    def net_outflow(self):
        return (np.eye(self.size)[[x for x, _ in self.pairs]] - self.p).T

    def cheapest_flow(self, cuts):
        """A flow costs Σ η (g − r), with no bias in it."""
        rows = -np.array(cuts).reshape(-1, len(self.pairs))
        costs = self.gain - self.r + 1e-12
        return linprog(costs, rows, -np.ones(len(rows)), self.net_outflow(), np.zeros(self.size))

    def constant(self, rounds):
        cuts, eta = [], np.ones(len(self.pairs))
        for _ in range(rounds):
            violated = [kl for kl in self.closest_models(eta) if not cuts or eta @ kl < 1 - 1e-5]
            if not violated:
                break
            cuts += violated
            eta = self.cheapest_flow(cuts).x + 1e-6
        return self.cheapest_flow(cuts).fun

    def is_flow(self, eta):
        """Whether some rates on the free pairs balance these."""
        balances = self.net_outflow()
        result = linprog(np.zeros(len(self.free)), A_eq=balances[:, self.free], b_eq=-balances @ eta / (eta.max() or 1))
        return result.success
