import math
import random
from fractions import Fraction as F

import mpmath
import pytest
from scipy.optimize import linprog

import structured_rl as srl
from benchmarks.structures import linear, lipschitz, unimodal
from structured_rl.exact.functions import log
from structured_rl.formats.examples.catalogue import CATALOGUE
from structured_rl.formats.examples.classic import bandit
from structured_rl.search.structured import cases
from structured_rl.search.structured.bound import find_structured_proof
from structured_rl.search.structured.membership import membership
from structured_rl.spec.structure import Mean, NextState
from structured_rl.witness.structured import check_structured
from tests.helpers.certified import certified_bound
from tests.helpers.literal import bernoulli_kl, encloses, real
from tests.helpers.random_models import structured_model
from tests.helpers.settings import within

WIDTH = F(1, 10**6)


@pytest.mark.parametrize("first", range(0, 200, 25))
def test_200_random_models_reach_the_width_and_verify(first):
    for seed in range(first, first + 25):
        mdp, structure = structured_model(seed)
        bound = certified_bound(mdp, structure)
        assert bound.width <= WIDTH, seed
        assert bound.lower <= srl.bounds(mdp).K_unstructured.upper
        assert all(srl.is_confusing(mdp, psi, structure) for _, psi in bound.confusing_models())


@pytest.mark.parametrize("name", [name for name in CATALOGUE if srl.load(name)[1]])
def test_built_in_examples(name):
    bound = certified_bound(*srl.load(name))
    assert bound.lower > 0
    assert bound.width <= WIDTH


@pytest.mark.parametrize("alpha", ["1", "1/2", "2/3"])
def test_lipschitz_bandits_match_magureanu_combes_and_proutiere(alpha):
    means, places = [0.55, 0.8, 0.72, 0.5, 0.45, 0.6], [0, 0.3, 0.45, 0.7, 0.8, 1]
    others = [k for k in range(6) if k != 1]

    def raised(i, k):
        return max(means[i], 0.8 - abs(places[i] - places[k]) ** float(F(alpha)))

    rows = [[-float(bernoulli_kl(means[i], raised(i, k))) for i in others] for k in others]
    expected = linprog([0.8 - means[i] for i in others], rows, [-1] * 5).fun
    bound = certified_bound(bandit(means), srl.Lipschitz([0], places, 0, 1, alpha_prime=alpha))
    assert encloses(bound, lambda: mpmath.mpf(expected), 1e-6, slack=1e-9)


@pytest.mark.parametrize("means", [[2, 5, 7, 6, 3], [9, 5, 4, 1], [1, 2, 3, 4, 8, 7], [0, 1, 2]])
def test_unimodal_bandits_match_combes_and_proutiere(means):
    means = [F(mean, 10) for mean in means]
    best = max(means)
    neighbours = [mean for a, mean in enumerate(means) if abs(a - means.index(best)) == 1]
    bound = certified_bound(bandit(means), srl.Unimodal())
    assert encloses(bound, lambda: sum(real(best - mean) / bernoulli_kl(mean, best) for mean in neighbours), 1e-6)


def test_a_finite_set_is_a_linear_program():
    """One arm tells the only rival apart for less than the rival's own best arm does."""
    mdp, rival = bandit(["1/2", "1/10", "9/20"]), bandit(["1/2", "3/5", "1/100"])
    assert encloses(
        certified_bound(mdp, srl.FiniteSet([mdp, rival])), lambda: 1 / bernoulli_kl("9/20", "1/100") / 20, 1e-6
    )
    assert certified_bound(mdp, srl.FiniteSet([mdp, bandit(["1/2", "3/5", 0])])).upper == 0


@pytest.mark.parametrize("gap", [F(1, 10**3), F(1, 10**6), F(1, 10**9)])
def test_small_gaps_with_a_hidden_equality(gap):
    """Two inequalities tie arms 1 and 2 together."""
    difference = {Mean((0, 1)): 1, Mean((0, 2)): -1}
    structure = srl.LinearConstraints([(difference, "<=", 0), (difference, ">=", 0)])
    bound = certified_bound(bandit([F(1, 2), F(1, 2) - gap, F(1, 2) - gap]), structure)
    assert encloses(bound, lambda: real(gap) / bernoulli_kl(F(1, 2) - gap, F(1, 2)), 1e-6)


def test_a_tie_is_not_confusing_but_the_least_room_is():
    mdp = bandit(["1/2", "1/4"])
    at_most = [srl.LinearConstraints([({Mean((0, 1)): 1}, "<=", F(1, 2) + room)]) for room in (0, F(1, 2**200))]
    assert certified_bound(mdp, at_most[0]).upper == 0
    assert encloses(certified_bound(mdp, at_most[1]), lambda: 1 / bernoulli_kl("1/4", "1/2") / 4, 1e-6)


def test_a_narrower_width_on_request():
    bound = srl.bounds(*srl.load("two-cluster:4"), structured_width="1e-9").K_structured
    assert bound.width <= F(1, 10**9)


def test_an_unreachable_width_gives_the_interval_that_is_proved():
    bound = srl.bounds(*srl.load("lipschitz-bandit"), structured_width="1e-40").K_structured
    assert F(1, 10**40) < bound.width < WIDTH
    assert F("4.3190755") < bound.lower < F("4.3190765")


def test_a_gap_beyond_floats_keeps_a_true_bound():
    gap = F(1, 10**400)
    bound = certified_bound(bandit([F(1, 2), F(1, 2) - gap, F(1, 2) - gap]), srl.Lipschitz([0], [0, 1, 1], 0, 1))
    assert bound.lower <= F(501, 1000) / gap and bound.upper >= F(499, 1000) / gap


def test_against_an_uncertified_loop():
    pytest.importorskip("cvxpy")
    from benchmarks.plain_cutting_planes import plain_bound

    model = srl.load("random-lipschitz:5,2,3")
    assert float(certified_bound(*model)) == pytest.approx(plain_bound(*model), rel=1e-4)


def test_an_estimate_outside_the_structure_with_irrational_zeta():
    """Section 5's case. Arm 1 must reach 9/10 − ζ, and arm 2 must follow although φ has them apart."""
    setting = within(srl.setting(bandit(["9/10", "1/5", "1/10"])), log(2) / 4)
    structure = srl.LinearConstraints(
        [({Mean((0, 1)): 1, Mean((0, 2)): -1}, "=", 0), ({NextState((0, 0), 0): 1}, "=", 1)]
    )
    conditions = structure.conditions(setting.model)
    proof = find_structured_proof(setting, conditions, WIDTH)
    lower, upper = check_structured(setting, conditions, proof)
    u = F(0.9 - float(mpmath.log(2)) / 4)
    expected = min(0.7 / bernoulli_kl("1/5", u), 0.8 / bernoulli_kl("1/10", u))
    assert float(lower) == pytest.approx(float(expected), rel=1e-6) == float(upper)
    assert membership(setting, structure, {z: 3 * rate for z, rate in proof.rates.items()}, log(20))
    assert not membership(setting, structure, {z: 3 * rate for z, rate in proof.rates.items()}, log(21))


@pytest.mark.parametrize("rare", [F(1, 10**4), F(1, 10**8), F(1, 10**12)])
def test_slow_mixing_with_known_transitions(rare):
    """Only rewards can move, so each pair is a bandit arm that must rise by its gap."""
    rows = [[[1 - rare, rare]] * 2, [[rare, 1 - rare], [rare / 4, 1 - rare / 4]]]
    mdp = srl.MDP(rows, [["7/10", "2/3"], ["5/8", "1/3"]])
    setting = srl.setting(mdp)
    arms = [(mdp[z].r, setting.gap(z)) for z in setting.suboptimal]
    bound = certified_bound(mdp, srl.KnownTransitions.of(mdp))
    assert encloses(bound, lambda: sum(real(gap) / bernoulli_kl(r, r + gap) for r, gap in arms), 1e-6)


@pytest.mark.parametrize("digits", [3, 6, 9, 12, 40])
def test_a_model_barely_inside_its_structure(digits):
    """The constants are the least that fit, rounded up, which leaves a sliver far too thin for floats."""
    law = {"1/3": "1/2", 1: "1/2"}
    mdp = srl.MDP(
        [[["1/2", "1/2"], ["2/3", "1/3"], ["1/4", "3/4"]], [["3/4", "1/4"], [1, 0]]], [["3/4", law, 1], [law, 0]]
    )
    places = [[2, 2], [1, 0]], [[0, 0], [0, 2], [2, 2]]
    least = srl.Lipschitz(*places, 0, 0, "1/2", "1/2").least_constants(mdp)
    constants = [F(math.ceil(L.refine("1e-60").upper * 10**digits), 10**digits) for L in least]
    structure = srl.Intersection([srl.Lipschitz(*places, *constants, "1/2", "1/2"), srl.KnownSupport.of(mdp)])
    assert certified_bound(mdp, structure).width <= WIDTH


@pytest.mark.parametrize("family", [unimodal, linear, lipschitz])
def test_bandits_with_many_arms_agree_with_an_uncertified_loop(family):
    pytest.importorskip("cvxpy")
    from benchmarks.plain_cutting_planes import plain_bandit_bound

    model = family(20, random.Random(1))
    assert float(certified_bound(*model)) == pytest.approx(plain_bandit_bound(*model), rel=1e-4)


def test_a_unimodal_bandit_needs_a_few_programs_for_each_arm(monkeypatch):
    built, build = [], cases.ConvexProgram
    monkeypatch.setattr(cases, "ConvexProgram", lambda *arguments: built.append(arguments) or build(*arguments))
    assert certified_bound(*unimodal(33, random.Random(1))).width <= WIDTH
    assert 33 < len(built) < 6 * 33


def test_the_rates_of_del_are_those_of_the_release():
    """They are fixed only to about the root of the width, so another path would change its trajectories."""
    mdp, structure = srl.load("two-cluster:6")
    proof = find_structured_proof(within(srl.setting(mdp), F(1, 1000)), structure.conditions(mdp), WIDTH)
    released = [1.52724334, 0.574144496, 1.52724334, 2.77866603, 0.867263689, 2.77866603]
    assert list(map(float, proof.rates.values())) == pytest.approx(released, rel=1e-6)
