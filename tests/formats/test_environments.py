"""Gymnasium's tables and StatisticalRL's environments."""

from fractions import Fraction as F
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from scipy import stats

import structured_rl as srl
from structured_rl.formats.options import ReadingNote
from structured_rl.formats.saving import save

pytestmark = pytest.mark.filterwarnings("ignore::structured_rl.reading.rows.RowsChanged")
needs_statisticalrl = pytest.mark.skipif(not find_spec("statisticalrl_environments"), reason="a peer")

TABLE = {
    0: {0: [(0.25, 0, 0, False), (0.25, 0, 0, False), (0.5, 1, 0, False)]},
    1: {0: [(0.5, 1, 0.5, True), (0.5, 1, 1, True)]},
}


def test_repeats_add_up_and_the_law_is_kept():
    assert srl.load(TABLE, termination="restart", start=0)[0] == srl.MDP(
        [[[0.5, 0.5]], [[1, 0]]], [[0], [{0.5: 0.5, 1: 0.5}]]
    )


def test_termination_is_asked_for():
    with pytest.raises(srl.InputError, match="--termination restart"):
        srl.load(TABLE)
    with pytest.raises(srl.InputError, match="start="):
        srl.load(TABLE, termination="restart")


def test_a_sink_explains_its_gain_of_0():
    with pytest.warns(ReadingNote, match="gain 0"):
        mdp, _ = srl.load(TABLE, termination="sink")
    solution = srl.solve(mdp)
    assert (mdp.names.state(2), solution.gain, solution.bias) == ("sink", (0, 0, 0), (F(3, 4), F(3, 4), 0))


def test_frozen_lake():
    gymnasium = pytest.importorskip("gymnasium")
    mdp, _ = srl.load(env := gymnasium.make("FrozenLake-v1"), termination="restart")
    assert mdp[0, 0].p == {0: F(2, 3), 4: F(1, 3)}
    assert mdp[14, 2].r == F(1, 3)
    table, values = env.unwrapped.P, [0.0] * 16
    for _ in range(1000):
        before = values
        values = [
            max(sum(p * (r + before[0 if ends else y]) for p, y, r, ends in steps) for steps in table[x].values())
            for x in range(16)
        ]
    assert float(srl.solve(mdp).gain[0]) == pytest.approx(values[0] - before[0], rel=1e-9)
    # Without slipping, the goal is six steps from the start.
    firm, _ = srl.load("gym:FrozenLake-v1,is_slippery=False", termination="restart")
    assert set(srl.solve(firm).gain) == {F(1, 6)}


@pytest.mark.parametrize(
    ("keywords", "gain"),
    [
        ("is_slippery=no", F(1, 6)),
        ("is_slippery = OFF, map_name=8x8", F(1, 14)),
        ("is_slippery=0", F(1, 6)),
        ('desc=["SG"],is_slippery=false', 1),
        ("desc=['SF', 'HG'],is_slippery=false", F(1, 2)),
        ('desc=["SG"],is_slippery=yes', F(1, 3)),
        ('desc=["SG"],success_rate=3/4', F(3, 4)),
    ],
)
def test_keywords_mean_what_they_say(keywords, gain):
    pytest.importorskip("gymnasium")
    assert srl.solve(srl.load(f"gym:FrozenLake-v1,{keywords}", termination="restart")[0]).gain[0] == gain


def test_taxi():
    pytest.importorskip("gymnasium")
    assert set(srl.solve(srl.load("gym:Taxi-v4", termination="restart")[0]).gain) == {F(793, 1307)}


def test_a_table_that_is_not_the_whole_environment_is_refused():
    gymnasium = pytest.importorskip("gymnasium")
    clipped = gymnasium.wrappers.ClipReward(gymnasium.make("FrozenLake-v1"), 0, 0.5)
    for source, cause in [
        (clipped, "wrapper ClipReward"),
        ("gym:Taxi-v4,fickle_passenger=true", "fickle"),
        ("gym:CartPole-v1", "table P"),
        ("gym:FrozenLake-v1,is_slippery=nope", "is_slippery is true or false"),
        ("gym:FrozenLake-v1,is_slippery=", "is_slippery is true or false"),
        ("gym:FrozenLake-v1,is_slippery", "write each keyword"),
        ("gym:FrozenLake-v1,is_slippery=no,is_slippery=yes", "twice"),
        ("gym:FrozenLake-v1,desc=[SF,FG]", "in a shell"),
        ("gym:Nothing-v0", "cannot make"),
    ]:
        with pytest.raises(srl.InputError, match=cause):
            srl.load(source, termination="restart")


def test_scipy_laws(tmp_path):
    laws = [stats.bernoulli(0.3), stats.rv_discrete(values=([0, 0.5], [0.25, 0.75])), stats.uniform(0, 0.5)]
    mdp, _ = srl.load(env := SimpleNamespace(P=[[[(1.0, 0, False)]] * 3], R=[laws]))
    assert [mdp[0, 0].q, mdp[0, 1].q] == [{0: F(7, 10), 1: F(3, 10)}, {0: F(1, 4), F(1, 2): F(3, 4)}]
    assert mdp[0, 2].r == F(1, 4) and "continuous" in srl.bounds(mdp).reasons["K_un"]
    with pytest.raises(srl.InputError, match="reward distribution"):
        save(tmp_path / "m.json", mdp)
    with pytest.warns(ReadingNote, match="3 pairs.*became deterministic with the same mean"):
        replaced, _ = srl.load(env, rewards="deterministic")
    assert [replaced[z].q for z in mdp.pairs] == [{F(3, 10): 1}, {F(3, 8): 1}, {F(1, 4): 1}]


@needs_statisticalrl
def test_statisticalrl(capsys):
    river, _ = srl.load("statisticalrl:ergo-river-swim-6")
    assert river[1, 1].p == {0: F(999, 1000), 1: F(1, 2000), 2: F(1, 2000)}
    assert river[0, 1].q == {F(1, 200): 1}
    assert srl.load("statisticalrl:mab-bernoulli")[0] == srl.MDP([[[1]] * 4], [[0.2, 0.8, 0.3, 0.7]])
    assert capsys.readouterr().out == ""


@needs_statisticalrl
@pytest.mark.parametrize("name", ["nasty", "grid-random-88"], ids=["deterministic", "continuous"])
def test_statisticalrl_with_bernoulli_rewards(name):
    own, _ = srl.load(f"statisticalrl:{name}")
    with pytest.warns(ReadingNote, match="became bernoulli"):
        mdp, _ = srl.load(f"statisticalrl:{name}", rewards="bernoulli")
    assert mdp == srl.MDP(own.transitions, own.mean_rewards)


def test_a_shifted_law_keeps_its_values():
    mdp, _ = srl.load(SimpleNamespace(P=[[[(1.0, 0, False)]]], R=[[stats.bernoulli(0.25, loc=0.5)]]))
    assert mdp[0, 0].reward == {F(1, 2): F(3, 4), F(3, 2): F(1, 4)}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (SimpleNamespace(P=[[[(1.0, 0, False)]] * 2], R=[[0]]), r"no reward for \(state 0, action 1\)"),
        (SimpleNamespace(P=[[[(1.0, 0, False)]]], R=[[None]]), "None is not a number"),
        ({0: {0: [(1.0, 0, False)]}}, "no reward"),
        ({0: {0: [(1.0, 0, 1, "False")]}}, "must be true or false"),
    ],
)
def test_a_bad_table_gets_its_cause(source, cause):
    with pytest.raises(srl.InputError, match=cause):
        srl.load(source, termination="sink")


def test_a_restart_shares_out_the_chance_and_the_reward_of_the_end():
    table = {0: {0: [(1 / 3, 1, 0, False), (2 / 3, 1, 1, True)]}, 1: {0: [(1.0, 0, 0, False)]}}
    paid = {"by_next_state": {0: 1, 1: {0: "2/5", 1: "3/5"}}}
    expected = srl.MDP([[["1/6", "5/6"]], [[1, 0]]], [[paid], [0]])
    assert srl.load(table, termination="restart", start=[0.25, 0.75])[0] == expected
