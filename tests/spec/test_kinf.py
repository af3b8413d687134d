from dataclasses import replace
from fractions import Fraction as F
from random import Random

import mpmath
import numpy as np
import pytest
from scipy.optimize import minimize

import structured_rl as srl
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.formats.examples.classic import bandit
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfWitness, kinf_above, kinf_below
from tests.helpers.literal import bernoulli_kl, encloses, real
from tests.helpers.random_models import structured_model

TINY = F(1, 10**25)


@pytest.mark.parametrize(
    ("mean", "best"),
    [
        (F(1, 10), F(9, 10)),
        (0, F(1, 2)),
        (F(1, 2), F(1, 2) + TINY),
        (F(1, 2), 1 - TINY),
        (TINY, 2 * TINY),
        (0, TINY),
        (1 - 2 * TINY, 1 - TINY),
    ],
)
def test_one_state_gives_lai_and_robbins(mean, best):
    assert encloses(srl.kinf(bandit([mean, best]), (0, 0)), lambda: bernoulli_kl(mean, best))
    bound = srl.bounds(bandit([mean, best]), width="1e-50").K_unstructured
    assert encloses(bound, lambda: real(best - mean) / bernoulli_kl(mean, best), 1e-50)
    assert bound.rates == ((bound.upper / (best - mean), srl.INFINITY),)


def test_a_deterministic_reward_may_move_mass_to_one():
    """The closest law keeps 1/5 at 1/2."""
    assert encloses(srl.kinf(srl.MDP([[[1], [1]]], [[{"1/2": 1}, {"9/10": 1}]]), (0, 0)), lambda: mpmath.log(5))


def test_thresholds_out_of_reach_or_already_met():
    mdp, _ = srl.load("two-cluster:2")
    values = [srl.kinf(mdp, (0, 0), u, bias=[-3, -2]) for u in (-3, "-14/5", -1, 0)]
    assert values == [0, 0, srl.INFINITY, srl.INFINITY]
    assert 0 < srl.kinf(mdp, (0, 0), F(-14, 5) + TINY, bias=[-3, -2]) < TINY
    assert 50 < srl.kinf(mdp, (0, 0), -1 - TINY, bias=[-3, -2]) < srl.INFINITY


@pytest.mark.parametrize("seed", range(12, 64, 13))
def test_against_direct_minimisation(seed):
    mdp, _ = structured_model(seed)
    setting = srl.setting(mdp)
    for z in setting.suboptimal:
        values = sorted({F(0), F(1), *mdp[z].q})
        phi = np.array([*(mdp[z].q[v] for v in values), *mdp.transitions[z[0]][z[1]]], float)
        payoff, cut = np.array([*values, *setting.bias], float), len(values)
        constraints = [
            {"type": "eq", "fun": lambda psi, cut=cut: [psi[:cut].sum() - 1, psi[cut:].sum() - 1]},
            {"type": "ineq", "fun": lambda psi, payoff=payoff, z=z: psi @ payoff - float(setting.threshold(z))},
        ]
        found = minimize(
            lambda psi, phi=phi: sum(p * np.log(p / q) for p, q in zip(phi, psi) if p),
            phi + 0.01,
            bounds=[(1e-12, 1)] * len(phi),
            constraints=constraints,
            options={"ftol": 1e-13, "maxiter": 500},
        )
        assert float(srl.kinf(mdp, z)) == pytest.approx(found.fun, rel=1e-5, abs=1e-9)


def test_each_infimum_comes_with_a_confusing_model():
    mdp, _ = srl.load("random:3,2,1")
    bound = srl.bounds(mdp).K_unstructured
    assert [z for z, _ in bound.confusing_models()] == list(srl.setting(mdp).suboptimal)
    for (x, a), psi in bound.confusing_models():
        assert srl.is_confusing(mdp, psi) and srl.is_confusing_at(mdp, (x, a), psi)
        assert 1 <= bound.rates[x][a] * srl.divergence(mdp[x, a], psi[x, a]) <= 1 + F(1, 10**20)


class TestWitnesses:
    """State 0 and the reward 1 are best, and φ reaches neither, so only the side conditions keep ν high enough."""

    phi = srl.MDP([[[0, 1]], [[1, 0]]], [[0], [1]])[0, 0]
    h, u = Vector([F(2), F(0)]), F(5, 2)
    edge = KinfWitness(phi, F(3), F(3), F(6))

    def test_the_dual_formula(self):
        assert encloses(kinf_below(self.phi, self.h, self.u, self.edge), lambda: 0.5 + mpmath.log(18))

    @pytest.mark.parametrize(
        "change", [{"nu1": 3 - TINY}, {"nu2": 6 - TINY}, {"lam": -TINY}, {"lam": F(0), "nu1": F(0)}]
    )
    def test_multipliers_outside_their_range_prove_nothing(self, change):
        assert kinf_below(self.phi, self.h, self.u, replace(self.edge, **change)) == 0

    def test_no_multiplier_on_the_threshold(self):
        assert kinf_below(self.phi, self.h, self.u, replace(self.edge, lam=F(0))) < 0

    def test_the_alternative_must_reach_the_threshold(self):
        witness = propose_kinf(self.phi, self.h, self.u, 40)
        reached = witness.alternative.value(self.h)
        assert reached > self.u
        assert kinf_above(self.phi, self.h, reached, witness) < srl.INFINITY
        assert kinf_above(self.phi, self.h, reached + TINY, witness) is srl.INFINITY


@pytest.mark.parametrize("seed", range(4))
def test_proposals_are_tight_on_awkward_laws(seed):
    """Certain outcomes, rare ones, tied and huge biases, and thresholds at either end of their range."""
    rng = Random(seed)

    def law(outcomes):
        chosen = rng.sample(outcomes, rng.choice([1, 1, 2, 3]))
        return Distribution({outcome: rng.choice([1, 3, 7, 10**6, 10**30]) for outcome in chosen})

    for _ in range(100):
        phi = Kernel(law(range(4)), law([F(0), F(1, 3), 1 - TINY, F(1)]))
        h = Vector(rng.choice([0, 1, -7, 10**9, TINY]) * F(rng.randint(1, 3), 3) for _ in range(4))
        share = rng.choice([TINY, F(1, 1000), F(rng.randint(1, 996), 997), 1 - TINY])
        if (u := phi.value(h) + share * (1 + h.highest - phi.value(h))) < 1 + h.highest:
            witness = propose_kinf(phi, h, u, bits := rng.choice([20, 70]))
            assert witness.alternative.value(h) > u
            assert kinf_above(phi, h, u, witness) <= kinf_below(phi, h, u, witness) * (1 + F(16, 2**bits)), (phi, h, u)
