"""K_Φ by a plain CVXPY loop, with no proof. It shares only the gain and bias with ours."""

from itertools import combinations, pairwise

import cvxpy as cp
import numpy as np
from scipy.optimize import linprog
from scipy.special import rel_entr

import structured_rl as srl


def plain_bound(mdp, structure, tolerance=1e-5):
    """Under a Lipschitz structure."""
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
    return cutting_planes(
        programs, eta, gaps, lambda: rel_entr(phi, np.maximum(psi.value, 1e-300)).sum(axis=1), tolerance
    )


def plain_bandit_bound(mdp, structure, tolerance=1e-6):
    """For Bernoulli arms that are unimodal, linear in features, or Lipschitz and in order on a line."""
    means = np.array(mdp.mean_rewards[0], float)
    best, free = means.argmax(), np.flatnonzero(means < means.max())
    psi, eta = cp.Variable(len(means)), cp.Parameter(len(free), nonneg=True)
    steps = cp.diff(psi)
    if isinstance(structure, srl.Unimodal):
        # The highest arm of a confusing model is its peak, so each arm needs one program.
        signs = {a: np.where(np.arange(len(means) - 1) < a, 1, -1) for a in free}
        within = {a: cp.multiply(signs[a], steps) >= 0 for a in free}
    elif isinstance(structure, srl.LinearInFeatures):
        features = np.array(structure.features[0], float)
        within = dict.fromkeys(free, psi == features @ cp.Variable(features.shape[1]))
    else:
        within = dict.fromkeys(free, cp.abs(steps) <= [float(structure.c(z, w)) for z, w in pairwise(mdp.pairs)])
    phi, moved = means[free], psi[free]
    objective = cp.Minimize(eta @ (cp.rel_entr(phi, moved) + cp.rel_entr(1 - phi, 1 - moved)))
    programs = [cp.Problem(objective, [within[a], psi[best] == means[best], psi[a] >= means[best]]) for a in free]

    def divergences():
        inside = np.clip(moved.value, 1e-15, 1 - 1e-15)
        return rel_entr(phi, inside) + rel_entr(1 - phi, 1 - inside)

    return cutting_planes(programs, eta, means.max() - phi, divergences, tolerance)


def cutting_planes(programs, eta, gaps, divergences, tolerance):
    rates, cuts = np.ones(len(gaps)), []
    for round_number in range(50):
        eta.value, least = np.maximum(rates, 1e-7), np.inf
        for program in programs:
            try:
                program.solve(solver=cp.CLARABEL)
            except cp.SolverError:  # It fails on a few programs, and the loop goes on without them.
                continue
            if np.isfinite(program.value):
                cuts.append(divergences())
                least = min(least, program.value)
        if round_number and least >= 1 - tolerance:
            break
        rates = linprog(gaps, A_ub=-np.array(cuts), b_ub=-np.ones(len(cuts))).x
    return float(gaps @ rates)
