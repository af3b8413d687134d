from collections import Counter
from fractions import Fraction
from fractions import Fraction as F
from itertools import chain, cycle, islice, repeat
from math import log
from random import Random

import pytest

import structured_rl
from structured_rl import INFINITY, MDP, Lipschitz, make_learner
from structured_rl.simulation.steps import PAPER_LEARNERS, make_algorithm, printed_step, setting_within
from structured_rl.spec.algorithm import run
from structured_rl.spec.estimates import Counts
from tests.helpers import naive_algorithm
from tests.helpers.counts import bandit_counts, counts_of


def random_history(draws):
    """Short ones are sparse, which splits φ′. Long ones have a clearly best action, so that F is not empty."""
    shape = draws.choice([(2, 2), (2, 2, 2), (3, 1, 2), (3, 2)])
    scale, stays = draws.choice([2, 6, 40, 300, 300, 3000, 3000]), draws.random() < 0.3
    moves, earned = [], []
    for x, actions in enumerate(shape):
        good = draws.randrange(actions)
        sizes = [scale * (3 if a == good else draws.random() ** 2) for a in range(actions)]
        moves.append([[int(n * draws.random()) * (y == x or not stays) for y in range(len(shape))] for n in sizes])
        means = [draws.uniform(0.6, 1) if a == good else draws.uniform(0, 0.5) for a in range(actions)]
        earned.append([round(sum(row) * mean) for row, mean in zip(moves[x], means)])
    return moves, earned, draws.randrange(len(shape)), 1 + sum(sum(map(sum, rows)) for rows in moves)


def play_streams(name, streams, times):
    learner, counts = make_learner(name, 1, len(streams)), {}
    for t in range(1, max(times) + 1):
        a = learner.play(0)
        learner.update(0, a, next(streams[a]), 0)
        if t in times:
            counts[t] = learner.counts.plays[0]
    return counts


def starving_streams(best):
    return [chain([1], cycle([1, 0])), cycle([0, 1]), best]


def test_the_loop_counts_time_from_1_and_follows_the_environment():
    """The states alternate. At its second visit, a state has played its action 0 once."""
    decisions = islice(run(make_algorithm("del-un"), [2, 2], 1, lambda x, a: (F(1), 1 - x)), 3)
    assert [(each.t, each.state, each.plays) for each in decisions] == [(1, 1, (0, 0)), (2, 0, (0, 0)), (3, 1, (1, 0))]


@pytest.mark.parametrize("name", PAPER_LEARNERS)
def test_a_naive_transcription_makes_the_same_decisions(name):
    draws, seen = Random(name), Counter()
    for _ in range(200):
        moves, earned, x, t = random_history(draws)
        gamma, places = draws.choice([1, Fraction(1, 10)]), [Fraction(draws.randrange(8), 80) for _ in moves]
        structure = Lipschitz(places, range(max(map(len, moves))), 1, "1/20") if name == "del-lip" else None

        def c(z, w, places=places):
            return abs(places[z[0]] - places[w[0]]) + Fraction(abs(z[1] - w[1]), 20)

        phase, action, branch = naive_algorithm.decide(name, moves, earned, x, t, gamma, c)
        decision = printed_step(name, structure, gamma)(counts_of(moves, earned), x, t)
        assert (decision.phase, decision.action) == (phase, action), (moves, earned, x)
        assert (decision.setting is None) == (branch == "multichain")
        assert (phase == "explore" and decision.feasible is None) == (branch == "empty")
        seen[phase, branch] += 1
    assert set(seen) >= {
        *((phase, None) for phase in ("monotonize", "estimate", "exploit", "explore")),
        ("explore", "empty"),
        ("monotonize", "multichain"),
        ("estimate", "multichain"),
    }


def test_the_empty_branch_starves_an_arm():
    counts = play_streams("del", starving_streams(repeat(0)), (100, 1000, 4000))
    assert counts == {100: (49, 49, 2), 1000: (499, 498, 3), 4000: (1999, 1998, 3)}


def test_the_repaired_learner_finds_the_arm_that_del_starves():
    """The third arm has the mean 9/10. DEL sees only its first three rewards, which are 0."""
    printed, repaired = (
        play_streams(name, starving_streams(chain([0, 0, 0], cycle([1] * 9 + [0]))), [1000])[1000]
        for name in ("del", "del-repaired")
    )
    assert printed == (499, 498, 3)
    assert repaired[2] > 700


def test_a_decision_holds_its_quantities():
    """The gap is 4/5 and H = 0, so F_un asks for η = 2 / (4/5)² = 25/8, which is 40.3 plays."""
    decision = printed_step("del-un")(bandit_counts((200, 180), (30, 3)), 0, 231)
    assert (decision.phase, decision.action) == ("explore", 1)
    assert (decision.restriction.allowed, decision.restriction.gain) == (((0, 1),), (Fraction(9, 10),))
    assert decision.setting.gaps == ((0, Fraction(4, 5)),)
    assert decision.eta == {(0, 0): INFINITY, (0, 1): Fraction(25, 8)}
    assert float(decision.zeta) == pytest.approx(1 / (1 + log(log(231))))
    assert float(decision.gamma_t) == pytest.approx(2 * (1 + log(231)))


def test_the_logarithm_is_zero_below_one():
    """log log 2 would be negative."""
    assert printed_step("del")(bandit_counts((1, 1), (0, 0)), 0, 2).zeta == 1


def test_a_state_without_a_well_sampled_action_keeps_its_most_played():
    decision = printed_step("del")(bandit_counts((3, 0), (2, 2), (3, 1), (2, 2)), 0, 11)
    assert (decision.restriction.allowed, decision.phase, decision.action) == (((0, 2),), "monotonize", 2)


def test_a_restriction_without_a_constant_gain_has_no_gaps():
    with pytest.raises(structured_rl.NotApplicable, match="no gaps"):
        setting_within(MDP([[[1, 0]], [[0, 1]]], [[0], [1]]))


def test_known_values_replace_the_estimates():
    mdp, structure = structured_rl.load("intersection")
    known = structured_rl.Intersection([structure, structured_rl.KnownTransitions.of(mdp)])
    assert printed_step("del", known)(Counts.start(mdp.shape), 0, 1).restriction.model == mdp
    estimate = printed_step("del", structure)(Counts.start(mdp.shape), 0, 1).restriction.model
    assert (estimate.rewards, estimate.transitions[0][0]) == (mdp.rewards, (Fraction(1, 4),) * 4)


def test_a_decision_prints_briefly():
    assert repr(printed_step("del")(Counts.start([2]), 0, 1)) == "<Decision at t = 1 in state 0: monotonize, action 0>"
