from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.search.structured.cases import Question, Subproblem
from structured_rl.search.structured.regions import Region
from structured_rl.spec.covering import divergences, information
from structured_rl.witness.lagrangian import target_at

WIDTH = F(1, 10**6)


@pytest.mark.parametrize("seed", range(3))
def test_theorem_2_through_the_convex_programs(seed):
    """The search starts from Theorem 2 and would stop there, so ask its general solver directly."""
    mdp, _ = srl.load(f"random:3,3,{seed}")
    setting = srl.setting(mdp)
    expected = srl.bounds(mdp).K_unstructured
    for factor, holds in (1 + WIDTH, True), (1 - WIDTH, False):
        eta = {(x, a): expected.rates[x][a] * factor for x, a in setting.suboptimal}
        assert convex_programs_prove(setting, eta) is holds


def convex_programs_prove(setting, eta):
    region = Region(setting, [])
    answers = [Subproblem(region, target_at(setting, z)).answer(Question(eta, 1e-10)) for z in setting.suboptimal]
    phi = setting.model
    reached = [information(eta, divergences(phi, phi.changed(a.alternatives[0][1].changes))) for a in answers]
    assert all(answer.bound <= value <= answer.bound * (1 + WIDTH / 10) for answer, value in zip(answers, reached))
    return all(answer.bound >= 1 for answer in answers)
