from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import partial
from random import Random

import pytest
from scipy.optimize import linprog

import structured_rl
from structured_rl import Lipschitz
from structured_rl.simulation.steps import make_algorithm, printed_step
from structured_rl.spec.algorithm import DEL, step
from structured_rl.spec.conformity import conforms
from structured_rl.spec.covering import Covering
from structured_rl.spec.restriction import CoveringRates
from tests.helpers.counts import bandit_counts, counts_of


def conforming(decision):
    return [conforms(decision, a) for a in range(len(decision.plays))]


def allowed_by_highs(decision, a):
    """Whether some η within 10⁻⁷ of the least cost wants a, and misses each less-played action by 10⁻³ plays."""
    setting, N, x, level = decision.setting, decision.plays, decision.state, float(decision.gamma_t)
    if any(N[b] < N[a] for b in setting.optimal_actions[x]):
        return False
    costs = [float(setting.gap(z)) for z in setting.suboptimal]
    rows = [[-float(row.get(z, 0)) for z in setting.suboptimal] for row in decision.feasible.covering.rows]
    least = linprog(costs, rows, [-1] * len(rows)).fun
    ranges = [
        (N[b] / level if (y, b) == (x, a) else 0, (N[b] - 1e-3) / level if y == x and N[b] < N[a] else None)
        for y, b in setting.suboptimal
    ]
    return linprog(costs, [*rows, costs], [-1] * len(rows) + [least * (1 + 1e-7)], bounds=ranges).success


def test_every_tied_action_conforms():
    decision = printed_step("del")(bandit_counts((50, 40), (1, 0), (1, 0), (2, 0)), 0, 55)
    assert (decision.phase, decision.action) == ("estimate", 1)
    assert conforming(decision) == [False, True, True, False]
    assert conforms(decision, 4) is conforms(decision, -1) is False


def test_every_optimal_rate_conforms():
    """Twins at one place share η = 25/8 in any way. That is 49.6 plays, so no share spares both."""
    counts = bandit_counts((1000, 800), (10, 0), (20, 0))
    decision = printed_step("del-lip", Lipschitz([0], [0, 1, 1], 1, 1))(counts, 0, 1031)
    assert (decision.phase, decision.eta[0, 1], decision.eta[0, 2]) == ("explore", 0, Fraction(25, 8))
    assert conforming(decision) == [False, True, True]


def test_an_action_that_no_optimum_plays_does_not_conform():
    """The twins now differ. Only the one with the smaller gap is worth playing, though it has more plays."""
    counts = bandit_counts((1000, 800), (10, 0), (20, 2))
    decision = printed_step("del-lip", Lipschitz([0], [0, 1, 1], 1, 1))(counts, 0, 1031)
    assert conforming(decision) == [False, False, True]


def test_an_optimal_action_conforms_only_if_some_optimum_spares_its_rivals():
    """When the two states are at one place, the other one can do all the exploring."""
    moves, earned = [[[500, 500], [5, 5]], [[500, 500], [5, 5]]], [[800, 0], [800, 0]]
    for places, expected in ([0, 0], [True, True]), ([0, 1], [False, True]):
        decision = printed_step("del-lip", Lipschitz(places, [0, 1], 1, 1))(counts_of(moves, earned), 0, 2021)
        assert conforming(decision) == expected


def test_conformity_agrees_with_a_floating_point_solver():
    """Arms at few places and with few means are often twins, so that many η are optimal."""
    draws, seen = Random(0), Counter()
    for _ in range(60):
        arms = [(n := draws.choice([10, 10, 20, 30, 50, 90]), n * draws.choice([0, 0, 0, 1]) // 10) for _ in range(4)]
        arms.insert(draws.randrange(5), (best := draws.choice([60, 1000]), best * 9 // 10))
        structure = Lipschitz([0], [draws.choice([(0, 0), (0, 0), (1, 1), (9, 0)]) for _ in arms], 1, "1/20")
        decide = printed_step("del-lip", structure, draws.choice([1, 3]))
        if (decision := decide(bandit_counts(*arms), 0, 1 + sum(n for n, _ in arms))).eta and decision.feasible:
            assert conforming(decision) == [allowed_by_highs(decision, a) for a in range(5)]
            seen[len({n for n, allowed in zip(decision.plays, conforming(decision)) if allowed})] += 1
    assert {1, 2, 3} <= set(seen)


@pytest.mark.parametrize(("ratio", "plays", "expected"), [(Fraction(2), 16, False), (Fraction(13, 8), 12, True)])
def test_an_action_must_be_wanted_strictly_without_its_rival(ratio, plays, expected):
    """Every optimal η gives arm 2 `ratio` times the rate of arm 1, which has 8 plays. Arm 3 can replace both."""
    counts = bandit_counts((100, 100), (8, 6), (plays, plays * 3 // 4), (32, int(24 - 8 * ratio)))
    rows = [{(0, 1): Fraction(1), (0, 3): Fraction(1)}, {(0, 2): 1 / ratio, (0, 3): Fraction(1)}]
    feasible = partial(CoveringRates, covering=Covering(rows))
    decision = step(DEL(Fraction(9), feasible, zeta=lambda t: Fraction(0)), counts, 0, 141 + plays)
    assert conforming(decision) == [False, True, expected, True]


def test_ties_conform_at_any_count():
    decision = printed_step("del-un")(bandit_counts((5000, 5000), (5000, 5000), (100, 0)), 0, 10_101)
    assert (decision.phase, conforming(decision)) == ("exploit", [True, True, False])


def test_with_an_empty_set_only_the_least_played_without_a_gap_conform():
    decision = printed_step("del-un")(bandit_counts((10, 0), (50, 40), (60, 54), (50, 41)), 0, 171)
    assert (decision.phase, decision.feasible, decision.eta[0, 0]) == ("explore", None, 0)
    assert conforming(decision) == [False, True, False, True]


def test_under_a_general_structure_conformity_may_be_undecided():
    decision = printed_step("del", structured_rl.Concave())(bandit_counts((10, 0), (12, 3), (1000, 900)), 0, 1023)
    assert decision.phase == "explore"
    assert sorted(conforming(decision), key=str) == [None, None, True]


def test_every_optimal_rate_of_the_repair_conforms():
    """Arm 3 empties F. The twins 1 and 2 share their rate in any way, and so one of them is always wanted."""
    printed = make_algorithm("del-lip", Lipschitz([0], [0, 1, 1, 2], 1, 1))
    counts = bandit_counts((1000, 800), (10, 0), (20, 0), (30, 30))
    assert conforming(step(printed, counts, 0, 1061)) == [False, False, False, True]
    assert conforming(step(replace(printed, repaired=True), counts, 0, 1061)) == [False, True, True, False]
