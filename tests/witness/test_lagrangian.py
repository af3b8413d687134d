"""Each test hands the check a proof that is right but for one thing, or one whose value is known by hand."""

from dataclasses import replace
from fractions import Fraction as F

import mpmath
import pytest

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.structure import AnyOf, Close, Linear, Mean, NextState, Reward
from structured_rl.witness.lagrangian import proved_information, target_at
from structured_rl.witness.proofs import FalseProof, Multipliers, Split
from tests.helpers.literal import bernoulli_kl, encloses
from tests.helpers.settings import within

BEST, ARM, OTHER = (0, 0), (0, 1), (0, 2)
BANDIT = srl.setting(bandit(["1/2", "1/4", "1/4"]))
TINY = F(1, 10**30)
NOTHING = Multipliers(F(0), {}, {}, {})
TIGHT = Multipliers(F(1), {}, {}, {ARM: (F(3, 2), F(1))})
"""At the rate 1 these give exactly KL(1/4, 1/2)."""


def at_most(value, z=ARM, equality=False):
    return Linear({Mean(z): F(1)}, F(value), "", equality)


def bounds(argument, conditions=(), eta=None, setting=BANDIT, target=ARM):
    eta = {ARM: F(1)} if eta is None else eta
    return list(proved_information(setting, list(conditions), target_at(setting, target), eta, argument))


def test_tight_multipliers_give_the_divergence():
    assert encloses(*bounds(TIGHT), lambda: bernoulli_kl("1/4", "1/2"))
    third = Multipliers(F(1, 3), {}, {}, {ARM: (F(1, 2), F(1, 3))})
    assert encloses(*bounds(third, eta={ARM: F(1, 3)}), lambda: bernoulli_kl("1/4", "1/2") / 3)


def test_a_constraint_passes_the_price_on():
    follows = Linear({Mean(ARM): F(2), Mean(OTHER): F(-2)}, F(0), "")
    both = Multipliers(F(4), {0: F(3, 2)}, {}, {ARM: (F(3, 2), F(1)), OTHER: (F(9, 2), F(3))})
    assert encloses(*bounds(both, [follows], {ARM: F(1), OTHER: F(3)}), lambda: 4 * bernoulli_kl("1/4", "1/2"))


@pytest.mark.parametrize("eta", [{}, {ARM: F(0)}])
def test_without_a_rate_a_pair_takes_its_cheapest_outcome(eta):
    assert bounds(TIGHT, eta=eta) == bounds(replace(TIGHT, sums={})) == [F(-1, 2)]


def test_an_infinite_rate_pins_the_pair():
    assert bounds(TIGHT, eta={ARM: srl.INFINITY}) == [srl.INFINITY]


def test_an_optimal_pair_is_pinned():
    below_best = Linear({Mean(ARM): F(1), Mean(BEST): F(-3)}, F(-1), "")
    argument = Multipliers(F(2), {0: F(2)}, {}, {})
    assert bounds(argument, [below_best]) == [srl.INFINITY]
    assert bounds(argument, [replace(below_best, bound=TINY - 1)]) == [-2 * TINY]


def test_a_tie_drops_the_pair_only_where_ties_do_not_count():
    argument = Multipliers(TINY, {0: TINY}, {}, {})
    assert bounds(argument, [at_most("1/2")]) == [srl.INFINITY]
    assert bounds(argument, [at_most("1/4")], setting=within(BANDIT, F(1, 4))) == [0]
    assert bounds(argument, [at_most(F(1, 4) - TINY)], setting=within(BANDIT, F(1, 4))) == [srl.INFINITY]
    assert bounds(NOTHING) == [0]


def test_a_piece_must_be_able_to_keep_the_support():
    argument = replace(NOTHING, linear={0: F(1)})
    assert bounds(argument, [at_most(0, OTHER)]) == [srl.INFINITY]
    assert bounds(argument, [at_most(TINY, OTHER)]) == [-TINY]
    assert bounds(argument, [at_most(0, OTHER)], setting=srl.setting(bandit(["1/2", "1/4", 0]))) == [0]
    assert bounds(argument, [at_most(-TINY, OTHER)], setting=srl.setting(bandit(["1/2", "1/4", 0]))) == [srl.INFINITY]


def test_an_affordable_inequality_drops_nothing():
    never_pays = srl.setting(bandit(["1/2", "1/4", 0]))
    assert bounds(replace(NOTHING, linear={0: F(1)}), [at_most(TINY, OTHER)], setting=never_pays) == [-TINY]


def test_rewards_beside_a_named_value_stay_available():
    """Forbidding the reward 1 does not stop a reward just below it."""
    never_one = Linear({Reward(ARM, F(1)): F(1)}, F(0), "")
    assert bounds(Multipliers(F(1), {0: F(1)}, {}, {}), [never_one]) == [F(-1, 2)]
    never_zero = Linear({Reward(ARM, F(0)): F(1), Mean(ARM): F(3)}, F(1, 2), "")
    assert bounds(replace(NOTHING, linear={0: F(1)}), [never_zero]) == [F(-1, 2)]


def test_a_named_value_outside_the_support_is_priced():
    often_half = Linear({Reward(ARM, F(1, 2)): F(-1), Mean(ARM): F(1, 5)}, F(-1, 2), "")
    assert bounds(replace(NOTHING, linear={0: F(1)}), [often_half]) == [F(-2, 5)]


def test_signs_of_multipliers():
    with pytest.raises(FalseProof, match="λ is negative"):
        bounds(replace(NOTHING, lam=-TINY))
    with pytest.raises(FalseProof, match="negative multiplier"):
        bounds(replace(NOTHING, linear={0: -TINY}), [at_most(2)])
    assert bounds(replace(NOTHING, linear={0: F(0)}), [at_most(2)]) == [0]
    assert bounds(replace(NOTHING, linear={0: F(-1)}), [at_most(2, equality=True)]) == [srl.INFINITY]


def test_nu_must_cover_every_price():
    never_pays = srl.setting(bandit(["1/2", 0]))
    edge = Multipliers(F(2), {}, {}, {ARM: (F(2), F(1))})
    assert encloses(*bounds(edge, setting=never_pays), lambda: mpmath.log(2))
    with pytest.raises(FalseProof, match="ν is too small"):
        bounds(replace(edge, sums={ARM: (2 - TINY, F(1))}), setting=never_pays)
    with pytest.raises(FalseProof, match="ν is too small"):
        bounds(edge)


class TestDistances:
    """In two-cluster:2, staying in state 1 challenges once r + 4/9 p(0) exceeds 1/2."""

    setting, z = srl.setting(srl.load("two-cluster:2")[0]), (1, 0)
    argument = Multipliers(F(9), {1: F(9)}, {0: {0: F(2), 1: F(-2)}}, {})

    def proved(self, radius, argument=argument):
        conditions = [Close(self.z, (0, 1), F(radius), ""), at_most("1/10", self.z)]
        return bounds(argument, conditions, {}, self.setting, self.z)

    def test_the_challenge_rewards_moving_to_the_best_state(self):
        argument = Multipliers(F(9), {}, {}, {})
        assert bounds(argument, [], {}, self.setting, self.z) == [F(9, 2) - 9 - 4]

    def test_the_radius_at_which_it_ties(self):
        assert self.proved("8/5") == [srl.INFINITY]
        assert self.proved(F(8, 5) + TINY) == [-2 * TINY]

    def test_the_largest_sign_in_size_sets_the_budget(self):
        assert self.proved("8/5", replace(self.argument, close={0: {1: F(-4)}})) == [F(-16, 5)]
        assert self.proved("8/5", replace(NOTHING, close={0: {}})) == [0]

    @pytest.mark.parametrize("y", [-1, 2])
    def test_a_sign_must_belong_to_a_state(self, y):
        with pytest.raises(FalseProof, match="no state"):
            self.proved(1, replace(self.argument, close={0: {y: F(1)}}))

    def test_a_constraint_on_one_next_state(self):
        conditions = [Linear({NextState(self.z, 0): F(1)}, F(9, 10), ""), at_most("1/10", self.z)]
        assert bounds(Multipliers(F(9), {0: F(4), 1: F(9)}, {}, {}), conditions, {}, self.setting, self.z) == [
            srl.INFINITY
        ]


UNION = AnyOf([[at_most("1/2")], [at_most("3/4")]], "")


def test_a_split_appends_each_piece():
    case = Multipliers(F(1), {1: F(1)}, {}, {})
    assert bounds(Split(0, [case, case]), [UNION]) == [srl.INFINITY, F(-1, 4)]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        (Split(0, [NOTHING]), "one case for each piece"),
        (Split(0, [NOTHING] * 3), "one case for each piece"),
        (Split(1, []), "one case for each piece"),
        (Split(2, []), "no condition 2"),
        (replace(NOTHING, linear={-1: F(1)}), "no condition -1"),
        (replace(NOTHING, linear={5: F(1)}), "no condition 5"),
        (replace(NOTHING, linear={0: F(1)}), "not linear"),
        (replace(NOTHING, close={1: {}}), "not a distance"),
    ],
)
def test_positions(argument, message):
    with pytest.raises(FalseProof, match=message):
        bounds(argument, [UNION, at_most(1)])


def test_an_argument_carries_over_only_to_a_piece_with_its_constraints():
    case, tie, loose = Multipliers(F(1), {1: F(1)}, {}, {}), at_most("1/2"), at_most("3/4")
    union = AnyOf([[tie, loose], [tie], [loose, tie], [loose]], "")
    assert bounds(Split(0, [case] * 4), [union]) == [srl.INFINITY, F(-1, 4)]
    assert bounds(Split(0, [case, NOTHING]), [AnyOf([[tie], [tie]], "")]) == [srl.INFINITY, 0]
    with pytest.raises(FalseProof, match="no condition 1"):
        bounds(Split(0, [case] * 2), [AnyOf([[tie], []], "")])


def test_a_split_never_carries_over():
    """Its cases may use the constraints of the piece around it."""
    inner = Split(1, [Multipliers(F(1), {2: F(1)}, {}, {})])
    assert bounds(Split(0, [inner, inner]), [UNION, AnyOf([[]], "")]) == [srl.INFINITY, F(-1, 4)]


def test_a_distance_carries_over_only_with_its_radius():
    case = replace(NOTHING, close={1: {0: F(1)}})
    union = AnyOf([[Close(ARM, BEST, radius, "")] for radius in (F(1, 4), F(1, 2))], "")
    assert bounds(Split(0, [case, case]), [union]) == [F(-1, 4), F(-1, 2)]


def test_a_left_out_pair_has_any_mean_and_any_support():
    setting = srl.bounds(srl.MDP([[{0: 1}] * 2, [{0: 1}]], [["1/2", "1/4"], ["1/2"]])).problem.setting
    start = (1, 0)
    below_start = Linear({Mean(ARM): F(1), Mean(start): F(-1, 2)}, F(0), "")
    with pytest.raises(FalseProof, match="left out"):
        bounds(Multipliers(F(1), {0: F(1)}, {}, {}), [below_start], setting=setting)
    both = Multipliers(F(1), {0: F(1), 1: F(1, 2)}, {}, {})
    assert bounds(both, [below_start, at_most(1, start)], setting=setting) == [srl.INFINITY]
    for name in NextState(start, 0), Reward(start, F(1)):
        assert bounds(replace(NOTHING, linear={0: F(1)}), [Linear({name: F(1)}, F(0), "")], setting=setting) == [0]
        assert bounds(replace(NOTHING, linear={0: F(1)}), [Linear({name: F(-1)}, F(0), "")], setting=setting) == [-1]
