import random
from collections import Counter
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.optimize import linprog

import structured_rl as srl
from structured_rl.spec.structure import NextState, coordinate
from tests.helpers.certified import certified_bound
from tests.helpers.far_loop import BACK, HOME, LOOP, MDP, OUT


def pinned(mdp, structure):
    return srl.bounds(mdp, structure).problem.has_known_transitions


@pytest.mark.parametrize(("states", "constant"), [(5, 41.2052), (10, 150.189)])
def test_the_optimal_pairs_of_a_queue_reveal_its_rates(states, constant):
    mdp, mixture = srl.load(f"linear-mixture:{states}")
    written = srl.LinearConstraints([(row.terms, "=", row.bound) for row in mixture.conditions(mdp)])
    for structure in mixture, written, srl.KnownTransitions.of(mdp):
        assert float(certified_bound(mdp, structure)) == pytest.approx(constant, rel=4e-6)


def test_a_rate_that_only_suboptimal_pairs_have_stays_unknown():
    mdp, mixture = srl.load("linear-mixture")
    full = [[[0] * 5] * 2] * 4 + [[[0, 0, 0, 1, -1], [0] * 5]]
    assert not pinned(mdp, srl.LinearMixture([*mixture.bases, full]))
    assert not pinned(mdp, srl.KnownSupport.of(mdp))


STAYS = {z: NextState(z, z[0]) for z in MDP.pairs}
MOVES = [({STAYS[OUT]: 1, STAYS[BACK]: 1}, "=", 0)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([*MOVES, ({STAYS[LOOP]: 1, STAYS[HOME]: -1}, "=", 0)], True),
        (MOVES, False),
        ([*MOVES, ({STAYS[LOOP]: 0}, "=", 0)], False),
        ([*MOVES, ({STAYS[LOOP]: 1}, "<=", 1)], False),
        ([({STAYS[OUT]: 1, STAYS[BACK]: -1}, "=", 0), ({STAYS[LOOP]: 1}, "=", 1)], False),
        ([({STAYS[OUT]: 1, STAYS[BACK]: 1, STAYS[LOOP]: 1}, "=", 1)], False),
        ([*MOVES, ({STAYS[LOOP]: 1, srl.Mean(LOOP): 1}, "=", F(5, 4))], False),
        ([*MOVES, *[({STAYS[LOOP]: 1, srl.Mean(LOOP): k}, "=", 1 + F(k, 4)) for k in (1, 2)]], True),
    ],
)
def test_what_written_constraints_pin(rows, expected):
    """Both moves are certain, so their chances of staying can only rise. That of the loop can only fall."""
    assert pinned(MDP, srl.LinearConstraints(rows)) == expected


@pytest.mark.parametrize("free", [srl.Mean((2, 0)), NextState((2, 0), 0)], ids=repr)
def test_a_left_out_pair_pins_nothing(free):
    """It may lead anywhere, and its reward of 0 may fall."""
    mdp = srl.MDP([*([[*row, 0] for row in state] for state in MDP.transitions), [{0: 1}]], [*MDP.rewards, [0]])
    others = [({STAYS[BACK]: 1}, "=", 0), ({STAYS[LOOP]: 1}, "=", 1)]
    assert pinned(mdp, srl.LinearConstraints([*others, ({STAYS[OUT]: 1}, "=", 0)]))
    assert not pinned(mdp, srl.LinearConstraints([*others, ({STAYS[OUT]: 1, free: 1}, "=", coordinate(mdp, free))]))


@pytest.mark.parametrize(("L", "expected"), [(0, True), ("1/100", False)])
def test_a_distance_of_0_is_an_equality(L, expected):
    mdp = srl.MDP([[[1, 0], [0, 1]]] * 2, [["1/2", 0]] * 2)
    known = srl.LinearConstraints([({NextState(OUT, 1): 1}, "=", 1)])
    assert pinned(mdp, srl.Intersection([srl.Lipschitz([0, 1], [0, 1], L, 2), known])) == expected


def moves_some_transition(problem):
    """By linear programs over p alone: whether some chance of a suboptimal pair can leave its value in φ."""
    phi = problem.mdp
    names = [NextState(z, y) for z in phi.pairs for y in phi.states]
    sums = [{NextState(z, y): 1 for y in phi.states} for z in phi.pairs]
    equations = sums + [row.terms for row in problem.conditions]
    rows = np.array([[terms.get(name, 0) for name in names] for terms in equations], float)
    start = [float(phi[name.z].p[name.y]) for name in names]
    ranges = [(p, p) if problem.setting.is_optimal(name.z) else (0, 1) for name, p in zip(names, start)]
    # A law that changes has an outcome whose chance rises.
    highest = [-linprog(-unit, A_eq=rows, b_eq=rows @ start, bounds=ranges).fun for unit in np.eye(len(names))]
    return any(most > p + 1e-7 for most, p in zip(highest, start))


def test_pinned_transitions_cannot_move():
    outcomes = Counter()
    for seed in range(60):
        draw = random.Random(seed)
        laws = [[1, 0], [0, 1], [F(1, 3), F(2, 3)]]
        mdp = srl.MDP([[laws[0], draw.choice(laws[1:])], [laws[2], draw.choice(laws)]], [["3/4", 0], [0, "1/4"]])
        names = [NextState(z, y) for z in mdp.pairs for y in mdp.states]
        sides = [{name: draw.choice([-1, 1, 2]) for name in draw.sample(names, 2)} for _ in range(draw.randint(2, 4))]
        rows = [(terms, "=", sum(k * mdp[name.z].p[name.y] for name, k in terms.items())) for terms in sides]
        problem = srl.bounds(mdp, srl.LinearConstraints(rows)).problem
        outcomes[problem.has_known_transitions, moves_some_transition(problem)] += 1
    assert outcomes[True, True] == 0
    assert min(outcomes[True, False], outcomes[False, True]) >= 10
