"""K_Φ under a Lipschitz structure by a plain CVXPY loop, with no proof. It shares only the gain and bias with ours."""

from itertools import combinations

import cvxpy as cp
import numpy as np
from scipy.optimize import linprog
from scipy.special import rel_entr

import structured_rl as srl


def plain_bound(mdp, structure, tolerance=1e-5):
    setting = srl.setting(mdp)
    pairs, free = list(mdp.pairs), list(setting.suboptimal)
    h, gaps = np.array(setting.bias, float), np.array([setting.gap(z) for z in free], float)
    known = {z: np.array([*mdp.transitions[z[0]][z[1]], mdp[z].r, 1 - mdp[z].r], float) for z in pairs}
    phi = np.array([known[z] for z in free])
    psi, eta = cp.Variable(phi.shape, nonneg=True), cp.Parameter(len(free), nonneg=True)
    law = known | {z: psi[i] for i, z in enumerate(free)}
    constraints = [cp.sum(psi[:, :-2], axis=1) == 1, cp.sum(psi[:, -2:], axis=1) == 1]
    for z, w in combinations(pairs, 2):
        if (c := float(structure.c(z, w))) < 2 and (z in free or w in free):
            constraints += [cp.norm1(law[z][:-2] - law[w][:-2]) <= c, cp.abs(law[z][-2] - law[w][-2]) <= c]
    objective = cp.Minimize(eta @ cp.sum(cp.rel_entr(phi, psi), axis=1))
    programs = [
        cp.Problem(objective, [*constraints, psi[i, -2] + psi[i, :-2] @ h >= float(setting.threshold(z))])
        for i, z in enumerate(free)
    ]
    rates, cuts = np.ones(len(free)), []
    for round_number in range(50):
        eta.value, least = np.maximum(rates, 1e-7), np.inf
        for program in programs:
            program.solve(solver=cp.CLARABEL)
            if psi.value is not None:
                cuts.append(rel_entr(phi, np.maximum(psi.value, 1e-300)).sum(axis=1))
                least = min(least, program.value)
        if round_number and least >= 1 - tolerance:
            break
        rates = linprog(gaps, A_ub=-np.array(cuts), b_ub=-np.ones(len(cuts))).x
    return float(gaps @ rates)
