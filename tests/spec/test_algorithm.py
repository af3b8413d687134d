from collections import Counter
from dataclasses import replace
from fractions import Fraction
from fractions import Fraction as F
from itertools import chain, cycle, islice, repeat
from math import log
from random import Random

import mpmath
import pytest

import structured_rl
from structured_rl import INFINITY, MDP, Lipschitz, make_learner
from structured_rl.simulation.steps import PAPER_LEARNERS, make_algorithm, printed_step, setting_within
from structured_rl.spec import algorithm
from structured_rl.spec.algorithm import run
from structured_rl.spec.conformity import conforms
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.restriction import RestrictedSetting
from tests.helpers import naive_algorithm
from tests.helpers.counts import bandit_counts, counts_of
from tests.helpers.literal import bernoulli_kl, real
from tests.helpers.planting import plant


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


@pytest.mark.parametrize("name", [*PAPER_LEARNERS, "del-tight"])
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


def tight(**changes):
    """Made afresh, so that its caches hide no edit."""
    return replace(make_algorithm("del-tight", gamma="1/10"), **changes)


def with_an_empty_set(third_arm, **changes):
    """Only arm 0 is well sampled. Arm 1 looks better, which empties F. γ_t is about 8.74."""
    counts = bandit_counts((1000, 500), (20, 16), third_arm)
    return algorithm.step(tight(**changes), counts, 0, 1021 + third_arm[0])


def test_the_repair_keeps_the_usual_rates():
    """An arm that has paid nothing has Kinf = log 2, and so is wanted for 8.74 / log 2 = 12.6 plays."""
    decisions = [with_an_empty_set((plays, 0)) for plays in (12, 13)]
    assert [(each.phase, each.feasible, each.action) for each in decisions] == [
        ("explore", None, 2),
        ("explore", None, 1),
    ]
    assert [[conforms(each, a) for a in range(3)] for each in decisions] == [[False, False, True], [False, True, False]]
    assert with_an_empty_set((12, 0), repaired=False).action == 1


def test_the_repair_never_exploits_an_empty_set():
    """Arm 2 has been played enough, so the counts lie in the repair's set."""
    assert with_an_empty_set((40, 0)).candidates == (0, 1)


def test_the_repair_counts_a_gap_up_to_zeta_as_none():
    """ζ_t is about 0.34. The gaps are 1/10 and 1/2, and H = 0, so F_un asks 2 / (1/2)² of arm 2."""
    repaired = replace(make_algorithm("del-un"), repaired=True)
    decision = algorithm.step(repaired, bandit_counts((1000, 500), (100, 40), (10, 0)), 0, 1111)
    assert (decision.feasible, decision.eta) == (None, {(0, 0): INFINITY, (0, 1): INFINITY, (0, 2): 8})


@pytest.mark.parametrize("paid", range(8))
def test_rounding_raises_a_rate_by_at_most_the_share_that_the_theorem_allows(paid):
    rate = with_an_empty_set((16, paid)).eta[0, 2]
    with mpmath.workdps(60):
        kinf = bernoulli_kl(Fraction(paid, 16), "1/2") if paid else mpmath.log(2)
        assert 1 <= real(rate) * kinf <= 1 + mpmath.mpf(2) ** -62


def test_a_lazy_estimate_is_old_only_on_C_and_has_half_the_plays():
    """The third arm moves in and out of C."""
    draws, rewards, stale = Random(0), [[], [], []], 0

    def environment(x, a):
        rewards[a].append(Fraction(draws.random() < (0.6, 0.5, 0.3)[a]))
        return rewards[a][-1], 0

    for decision in islice(run(tight(), [3], 0, environment), 300):
        for a, paid in enumerate(rewards):
            used = len(paid)
            if paid and a in decision.restriction.allowed[0]:
                used = max(2**k for k in range(10) if 2**k <= len(paid))
            assert decision.restriction.model[0, a].r == Fraction(sum(paid[:used]), used or 1)
            stale += used < len(paid)
    assert stale > 100


GAPLESS = RestrictedSetting.gapless_as_optimal.func
EDITS = [
    (algorithm.step, "F is None and algorithm.repaired", "False"),
    (algorithm.step, "F is None and algorithm.repaired", "F is None"),
    (GAPLESS, "optimal_actions=gapless", "optimal_actions=gapless, zeta=Fraction(1, 9)"),
    (algorithm.step, "eta_t(setting, F_t,", "eta_t(setting, F,"),
    (
        algorithm.step,
        "F = None if confuses_itself(setting) else algorithm.feasible(setting)",
        "F = algorithm.feasible(setting.gapless_as_optimal)",
    ),
    (algorithm.step, "counts.lagging(C) if algorithm.lazy else counts", "counts"),
    (algorithm.eta_t, "F_t.rate(z)", "2 * F_t.rate(z)"),
    (algorithm.eta_t, "return INFINITY", "return Fraction(50)"),
    (GAPLESS, "if gap == 0", "if gap < 1"),
    (Counts.lagging, "for a in actions", "for a in range(len(row))"),
    (Tally.after, "plays.bit_count() == 1", "plays in (1, 4, 16, 64, 256)"),
]


@pytest.mark.parametrize(("function", "old", "new"), EDITS, ids=[new for _, _, new in EDITS])
def test_an_edit_to_the_repair_fails_a_test(function, old, new, monkeypatch):
    plant(monkeypatch, function, old, new)
    with pytest.raises(AssertionError):
        test_the_repair_keeps_the_usual_rates()
        test_the_repair_never_exploits_an_empty_set()
        test_the_repair_counts_a_gap_up_to_zeta_as_none()
        test_a_lazy_estimate_is_old_only_on_C_and_has_half_the_plays()
