"""Right implementations in the styles that people write. None uses the reference's code."""

import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.optimize import linprog, minimize_scalar

from examples.adapters import numpy_del, numpy_value_iteration, scipy_programs
from examples.adapters import numpy_policy_iteration as howard

EXAMPLES = Path(howard.__file__).parent


def kl(p, q):
    return sum(a * math.log(a / b) if b else math.inf for a, b in zip(p, q) if a)


def irreducible(edges):
    reach = np.eye(len(edges)) + np.array(edges, float) > 0
    for _ in range(6):
        reach = reach @ reach
    return reach.all()


def policies(rewards):
    return itertools.product(*(range(len(row)) for row in rewards))


class LeastSquares:
    """Brute force over policies, each evaluated by the three equations as one system. Assumes rectangular arrays."""

    def gain(self, transitions, rewards):
        P, r = np.array(transitions), np.array(rewards)
        n, x = len(r), np.arange(len(r))
        if r.shape[1] ** n > 300:
            return howard.gain(transitions, rewards)
        eye, zero, best = np.eye(n), np.zeros((n, n)), np.full(n, -np.inf)
        for f in policies(rewards):
            D = eye - P[x, f]
            system = np.block([[D, zero, zero], [eye, D, zero], [zero, eye, D]])
            best = np.maximum(best, np.linalg.lstsq(system, np.r_[0 * x, r[x, f], 0 * x])[0][:n])
        return best


class Solver:
    def gain(self, transitions, rewards):
        return self.solved(transitions, rewards)[0]

    def bias(self, transitions, rewards):
        return self.solved(transitions, rewards)[1]

    def gaps(self, transitions, rewards):
        return self.solved(transitions, rewards)[2]


class ErgodicProgram(Solver):
    """A linear program that is only accurate to 1e-9, with a shifted bias and a tie tolerance of 1e-7."""

    domain = "ergodic"

    def solved(self, transitions, rewards):
        P, r = np.array(transitions), np.array(rewards)
        n = len(r)
        rows = np.c_[-np.ones(r.size), (P - np.eye(n)[:, None]).reshape(-1, n)]
        g, *h = linprog([1] + [0] * n, rows, -r.ravel(), bounds=[(None, None), (0, 0)] + [(None, None)] * (n - 1)).x
        h = np.array(h) * (1 + 1e-9 * np.cos(np.arange(n))) + 100
        return g + 1e-9, h, (q := r + P @ h).max(axis=1, keepdims=True) - q

    def optimal_actions(self, transitions, rewards):
        return [set(np.flatnonzero(row < 1e-7)) for row in self.gaps(transitions, rewards)]


class ExactHoward(Solver):
    """Policy iteration in Fractions, which keeps the last of tied actions."""

    arithmetic, domain = "exact", "ergodic"

    def solved(self, transitions, rewards):
        n, policy = len(rewards), [0] * len(rewards)
        while True:
            rows = [
                [Fraction(1), *((x == y) - transitions[x][a][y] for y in range(1, n)), rewards[x][a]]
                for x, a in enumerate(policy)
            ]
            for i in range(n):
                rows[i:] = sorted(rows[i:], key=lambda row, i=i: row[i] == 0)
                pivot = [value / rows[i][i] for value in rows[i]]
                rows = [pivot if k == i else [v - row[i] * p for v, p in zip(row, pivot)] for k, row in enumerate(rows)]
            h = [0, *(row[-1] for row in rows[1:])]
            q = [[r + np.dot(p, h) for p, r in zip(*state)] for state in zip(transitions, rewards)]
            better = [max(range(len(row)), key=lambda a, row=row: (row[a], a)) for row in q]
            if better == policy:
                return rows[0][-1], h, [[max(row) - value for value in row] for row in q], policy
            policy = better

    def optimal_actions(self, transitions, rewards):
        return [[a for a, gap in enumerate(row) if gap == 0] for row in self.gaps(transitions, rewards)]

    def gain_optimal_policy(self, transitions, rewards):
        return self.solved(transitions, rewards)[3]

    def K_un(self, transitions, rewards):
        _, h, gaps, _ = self.solved(transitions, rewards)
        return sum(2 * (max(h) - min(h) + 1) ** 2 / gap for row in gaps for gap in row if gap)

    def kl(self, p, q):
        return sum(a * (math.log(a) - math.log(b)) if b else math.inf for a, b in zip(p, q) if a)


class JointIndex:
    """Honda and Takemura's dual of the Kinf of R + h(Y)."""

    kinf_kind = "joint"

    def kinf(self, p, mean, bias, threshold):
        chances = np.outer([1 - mean, mean], p).ravel()
        values = np.add.outer([0, 1], bias).ravel()[chances > 0]
        chances, room = chances[chances > 0], 1 + max(bias) - threshold
        if chances @ values >= threshold or room <= 0:
            return 0 if chances @ values >= threshold else math.inf

        def loss(share):
            return -chances @ np.log(1 - share * (values - threshold) / room)

        inside = minimize_scalar(loss, bounds=(0, 1), options={"xatol": 1e-12}).fun
        return -min(inside, loss(1 - 1e-15))


class Paper:
    """Sections 4 and 5 in floats, on the example solvers. Its attributes are where the tests plant bugs."""

    domain = "ergodic"
    kl = staticmethod(kl)
    kinf = staticmethod(scipy_programs.kinf)
    covering_rates = staticmethod(scipy_programs.covering_rates)
    margin, norm, factor = 1e-9, 2, 2

    def suboptimal(self, transitions, rewards):
        gaps = howard.gaps(transitions, rewards)
        return {(x, a): gap for x, row in enumerate(gaps) for a, gap in enumerate(row) if gap > 1e-9}

    def K_un(self, transitions, rewards):
        span = np.ptp(howard.bias(transitions, rewards))
        return sum(self.factor * (span + 1) ** 2 / gap for gap in self.suboptimal(transitions, rewards).values())

    def lipschitz_weights(self, gaps, span, structure):
        def c(z, other):
            x, a = (
                np.linalg.norm(np.subtract(structure[key][z[i]], structure[key][other[i]]), self.norm)
                for i, key in enumerate(("states", "actions"))
            )
            return structure["L"] * x ** structure["alpha"] + structure["L_prime"] * a ** structure["alpha_prime"]

        return [[max(gap / (span + 1) - 2 * c(z, target), 0) ** 2 / 2 for z in gaps] for target, gap in gaps.items()]

    def K_lip(self, transitions, rewards, structure):
        if not (gaps := self.suboptimal(transitions, rewards)):
            return 0
        weights = self.lipschitz_weights(gaps, np.ptp(howard.bias(transitions, rewards)), structure)
        return self.covering_rates(list(gaps.values()), weights) @ list(gaps.values())

    def rates(self, transitions, rewards):
        g, h = howard.gain(transitions, rewards), howard.bias(transitions, rewards)
        pairs = self.suboptimal(transitions, rewards)
        return {(x, a): 1 / self.kinf(transitions[x][a], rewards[x][a], h, g[x] + h[x]) for x, a in pairs}

    def K_unstructured(self, transitions, rewards):
        gaps = self.suboptimal(transitions, rewards)
        return sum(gaps[z] * rate for z, rate in self.rates(transitions, rewards).items())

    def is_confusing(self, transitions, rewards, psi_transitions, psi_rewards):
        g, h = howard.gain(transitions, rewards), howard.bias(transitions, rewards)
        suboptimal, wins = self.suboptimal(transitions, rewards), False
        for x, a in ((x, a) for x, row in enumerate(rewards) for a in range(len(row))):
            p, r, other_p, other_r = transitions[x][a], rewards[x][a], psi_transitions[x][a], psi_rewards[x][a]
            information = kl(p, other_p) + kl([r, 1 - r], [other_r, 1 - other_r])
            if information == math.inf or (information and (x, a) not in suboptimal):
                return False
            wins |= (x, a) in suboptimal and other_r + np.dot(other_p, h) > g[x] + h[x] + self.margin
        return wins


class UnstructuredRates(Paper):
    structures = ()

    def exploration_rates(self, transitions, rewards, structure):
        rates = self.rates(transitions, rewards)
        return [[rates.get((x, a), math.inf) for a in range(len(row))] for x, row in enumerate(rewards)]


class Del:
    """Algorithm 1, breaking ties toward the last action."""

    del_variant = "del"

    def level(self, gamma, t):
        return (1 + gamma) * (1 + math.log(t))

    def zeta(self, t):
        return 1 / (1 + self.log(self.log(t)))

    def log(self, u):
        return math.log(max(u, 1))

    def del_action(self, counts, earned, state, gamma, structure):
        counts, x, log = np.array(counts), state, self.log
        N = counts.sum(axis=2)
        visits, t = N.sum(axis=1) + (np.arange(len(N)) == x), N.sum() + 1
        P = np.where(N[..., None] > 0, counts / np.maximum(N, 1)[..., None], 1 / len(N))
        r, C = earned / np.maximum(N, 1), np.array([n >= log(total) ** 2 for n, total in zip(N, visits)])
        restricted = [p[c] for p, c in zip(P, C)], [row[c] for row, c in zip(r, C)]
        g, h = howard.gain(*restricted), howard.bias(*restricted)
        if np.ptp(g) > 1e-9:
            return len(N[x]) - 1
        shortfall = (g + h)[:, None] - r - P @ h
        optimal, zeta, level = C & (shortfall < 1e-9), self.zeta(t), self.level(gamma, t)

        def least(among):
            return min(np.flatnonzero(among)[::-1], key=N[x].__getitem__)

        if all(N[x][optimal[x]] < log(visits[x]) ** 2 + 1):
            return least(optimal[x])
        if N[x].min() < log(visits[x]) / (1 + log(log(visits[x]))):
            return least(N[x] >= 0)
        gaps = {z: shortfall[z] for z in zip(*np.nonzero(~optimal))}
        eta = np.where(shortfall <= zeta, np.inf, 0)
        if gaps and min(gaps.values()) > zeta:
            if self.del_variant == "del":
                weights = np.diag([scipy_programs.kinf(P[z], r[z], h, g[0] + h[z[0]] - zeta) for z in gaps])
            elif self.del_variant == "del-un":
                weights = np.diag([(gap / (np.ptp(h) + 1)) ** 2 / 2 for gap in gaps.values()])
            else:
                weights = np.array(Paper().lipschitz_weights(gaps, np.ptp(h), structure))
            if all(weights @ N[~optimal] >= level):
                return least(optimal[x])
            eta[~optimal] = scipy_programs.covering_rates(list(gaps.values()), weights)
        return least(N[x] <= eta[x] * level)


class DelUn(Del):
    del_variant = "del-un"


class DelLip(Del):
    del_variant = "del-lip"


class Ergodicity:
    def is_ergodic(self, transitions, rewards):
        return all(irreducible([transitions[x][a] for x, a in enumerate(f)]) for f in policies(rewards))


class LipschitzBandit:
    """K_Φ and its rates for one state, by the linear program of Magureanu, Combes and Proutiere (2014)."""

    def program(self, means, structure):
        best, places = max(means), np.array(structure["actions"])
        worse = [a for a, mean in enumerate(means) if mean < best]

        def weight(a, target):
            lifted = (
                best - structure["L_prime"] * np.linalg.norm(places[a] - places[target]) ** structure["alpha_prime"]
            )
            return kl([means[a], 1 - means[a]], [lifted, 1 - lifted]) if lifted > means[a] else 0

        costs = [best - means[a] for a in worse]
        rates = scipy_programs.covering_rates(costs, [[weight(a, target) for a in worse] for target in worse])
        return rates @ costs, [dict(zip(worse, rates)).get(a, 0) for a in range(len(means))]

    def K_structured(self, transitions, rewards, structure):
        return self.program(rewards[0], structure)[0]

    def exploration_rates(self, transitions, rewards, structure):
        return [self.program(rewards[0], structure)[1]]


ADAPTERS = {
    "numpy": howard,
    "scipy": scipy_programs,
    "least-squares": LeastSquares,
    "ergodic-program": ErgodicProgram,
    "exact": ExactHoward,
    "joint-index": JointIndex,
    "paper": UnstructuredRates,
    "del": Del,
    "del-un": DelUn,
    "del-lip": DelLip,
    "ergodicity": Ergodicity,
    "example-del": numpy_del,
    "example-del-un": numpy_del.Un,
    "example-del-lip": numpy_del.Lip,
    "example-del-tight": numpy_del.Tight,
    "example-learner": numpy_del.Learner,
    "value-iteration": numpy_value_iteration,
}
