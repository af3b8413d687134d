"""The shortcuts where they could go wrong: next to a boundary."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

import structured_rl
from structured_rl import INFINITY, Lipschitz, make_learner
from structured_rl.exact.functions import round_down
from structured_rl.search.reuse.brackets import UNIT, Tracker
from structured_rl.simulation.environments import Environment
from structured_rl.simulation.steps import setting_within
from structured_rl.spec.algorithm import log
from structured_rl.spec.covering import information
from structured_rl.spec.estimates import Counts, empirical_model


def history(mdp, seed, plays):
    environment = Environment(mdp, seed)
    return [(x, a, *environment.step(x, a)) for x, a in mdp.pairs for _ in range(plays(x, a))]


@pytest.mark.parametrize("model", ["random:6,3,1", "two-cluster:8", "river-swim-ergodic", "river-swim:4"])
def test_a_bracket_holds_the_exact_gaps_and_bias(model):
    mdp, draws, proved = structured_rl.load(model)[0], Random(0), 0
    for seed in range(15):
        tracker, counts, most = Tracker(mdp.shape), Counts.start(mdp.shape), draws.choice([4, 30, 90])
        for x, a, reward, y in history(mdp, seed, lambda x, a, most=most: draws.randrange(most)):
            counts = counts.after(x, a, reward, y)
            tracker.record(x, a, y, counts.tallies[x][a])
        if bracket := tracker.bracket():
            exact, proved = setting_within(empirical_model(counts)), proved + 1
            assert [(mdp.pairs[z][1],) for z in bracket.optimal] == list(exact.optimal_actions)
            assert all(
                abs(exact.gap(z) * UNIT - gap) <= bracket.error for z, gap in zip(mdp.pairs, bracket.gaps.tolist())
            )
            errors = [h * UNIT - near for h, near in zip(exact.bias, bracket.bias.tolist())]
            assert max(errors) - min(errors) <= bracket.error
    assert proved >= 3


def test_there_is_no_bracket_for_a_tie_or_for_two_recurrent_classes():
    for outcomes in [(0, 0, 1, 1), (0, 1, 1, 1), (1, 0, 0, 0)], [(0, 0, 1, 0), (0, 1, 0, 0), (1, 0, 1, 1)]:
        tracker, counts = Tracker((2, 1)), Counts.start((2, 1))
        for x, a, reward, y in outcomes:
            counts = counts.after(x, a, Fraction(reward), y)
            tracker.record(x, a, y, counts.tallies[x][a])
        assert tracker.bracket() is None


IRRATIONAL = Lipschitz([(0, 0), ("1/200", "1/200"), (1, 0), (1, "1/90")], [0, 1], 2, 2)


@pytest.mark.parametrize(
    ("name", "structure"),
    [
        ("del", None),
        ("del-un", None),
        ("del-lip", Lipschitz([0, "1/200", 1, "1.02"], [0, 1], 2, 2)),
        ("del-lip", IRRATIONAL),
    ],
)
def test_a_level_next_to_a_boundary_is_decided_exactly(name, structure):
    """γ puts γ_t within 10⁻² to 10⁻¹⁴ of where Exploit or an action flips."""
    mdp, draws, seen = structured_rl.load("two-cluster")[0], Random(name), Counter()

    def taught(gamma):
        learner = make_learner(name, 4, 2, gamma, structure, "1/10")
        for outcome in outcomes:
            learner.update(*outcome)
        return learner

    outcomes = history(mdp, 0, lambda x, a: 500 if a else draws.randrange(300, 400))
    learner = taught(1000)
    decision, N = learner.decision(0), {(x, a): Fraction(learner.counts.plays[x][a]) for x, a in mdp.pairs}
    boundaries = [min(information(N, row) for row in decision.feasible.covering.rows)]
    boundaries += [N[z] / rate for z, rate in decision.eta.items() if rate is not INFINITY and rate][:2]
    for boundary in boundaries:
        for offset in [sign * Fraction(1, 10**digits) for digits in (2, 5, 8, 14) for sign in (1, -1)]:
            near = taught(round_down(boundary * (1 + offset) / (1 + log(learner.t)), 100) - 1)
            for x in mdp.states:
                choice, exact = (near.play(x), near.phase), near.step(near.counts, x, near.t)
                assert choice == (exact.action, exact.phase)
                seen[choice, near._decision is None] += 1
                near._decision = None
    assert {choice for choice, shortcut in seen if shortcut} >= {(1, "exploit"), (0, "explore"), (1, "explore")}
    assert any(not shortcut for _, shortcut in seen)
