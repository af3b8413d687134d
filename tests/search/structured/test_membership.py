from fractions import Fraction as F

import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.covering import divergences, information
from tests.helpers.random_models import structured_model


class TestMembership:
    @pytest.mark.parametrize("seed", range(0, 60, 2))
    def test_both_sides_of_the_optimum(self, seed):
        mdp, structure = structured_model(seed)
        bound = srl.bounds(mdp, structure).K_structured
        assert srl.is_feasible(bound.rates, mdp, structure).arguments is not None
        if bound.lower:
            less = {(x, a): bound.rates[x][a] * F(999, 1000) for x, a in mdp.pairs}
            answer = srl.is_feasible(less, mdp, structure)
            assert not answer
            assert srl.is_confusing(mdp, answer.confusing, structure)
            assert information(less, divergences(mdp, answer.confusing)) < 1

    def test_without_structure_any_precision_is_decided(self):
        mdp, _ = srl.load("random:3,2,1")
        rates = srl.bounds(mdp, width="1e-60").K_unstructured.rates
        assert srl.is_feasible(rates, mdp)
        assert not srl.is_feasible([[rate * (1 - F(1, 10**50)) for rate in row] for row in rates], mdp)

    def test_the_boundary_is_undecided(self):
        mdp, structure = bandit(["1/2", "1/4", "1/4"]), srl.Lipschitz([0], [0, 1, 1], 0, 1)
        rate = (1 / (2 * srl.kl(["1/4", "3/4"], ["1/2", "1/2"]))).refine("1e-50").upper
        answer = srl.is_feasible([[0, rate, rate]], mdp, structure)
        assert answer.holds is None
        with pytest.raises(srl.Undecided, match="undecided at this precision"):
            bool(answer)

    def test_an_infinite_rate_pins_a_pair_and_a_zero_rate_frees_it(self):
        mdp, structure = bandit(["1/2", "1/4", "1/4"]), srl.Lipschitz([0], [0, "7/8", 1], 0, 1)
        assert srl.is_feasible([[0, "inf", 0]], mdp, structure)
        assert not srl.is_feasible([[0, "inf", 0]], mdp)
        assert not srl.is_feasible([[0, 0, 0]], mdp, structure)

    def test_a_model_outside_its_structure_is_refused(self):
        with pytest.raises(srl.NotApplicable, match="outside its structure"):
            srl.is_feasible([[0, 0, 0]], bandit([1, 0, 1]), srl.Concave())
