"""PRISM programs. Expected values follow PRISM's manual; Storm is a peer where it agrees with PRISM."""

from fractions import Fraction as F
from pathlib import Path

import pytest

import structured_rl as srl
from structured_rl.formats.options import ReadingNote
from structured_rl.reading import laws
from structured_rl.reading.rows import RowsChanged
from tests.helpers.small_sources import THIRDS, THIRDS_MODEL

EXAMPLES = Path(__file__).parents[2] / "examples" / "models"
PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture
def load(tmp_path):
    def loaded(text, **options):
        (tmp_path / "M.NM").write_text(text, encoding="utf-8", newline="")
        return srl.load(tmp_path / "M.NM", **options)[0]

    return loaded


def with_k_at_3(reward, declarations=""):
    return f"dtmc {declarations} module m k : [0..3] init 3; [] true -> true; endmodule rewards {reward}; endrewards"


def test_a_program_is_exact_and_named(load):
    mdp = load("\ufeff" + THIRDS.replace("\n", " // é\r\n"), rewards="bernoulli")
    assert mdp == THIRDS_MODEL and mdp.names.pair((0, 1)) == "(state s=0, action go#1)"


def test_the_example_program_is_the_example_table():
    assert srl.load(EXAMPLES / "machine.prism", constants="fixed=7/10") == srl.load(EXAMPLES / "machine.csv")


@pytest.mark.parametrize(
    ("name", "gain"),
    [
        ("renamed-formula", F(1, 4)),
        ("mod-negative-guard", F(1, 2)),
        ("negative-mod-update", F(1, 3)),
        ("guard-in-doubles", 1),
        ("mod-in-reward", F(1, 2)),
        ("unary-max", F(1, 2)),
        ("implication-chain", 1),
    ],
)
def test_gains(name, gain):
    assert set(srl.solve(srl.load(PROGRAMS / f"{name}.prism")[0]).gain) == {gain}


def test_a_deadlock_keeps_its_state_reward_and_earns_no_other(load):
    with pytest.warns(ReadingNote, match="self-loop.*k=1"):
        assert srl.solve(srl.load(PROGRAMS / "deadlock-state-reward.prism")[0]).gain == (1, 1)
        mdp = load("mdp module m k : [0..1]; [] k=0 -> (k'=1); endmodule rewards [] true : 4; k=1 : 1; endrewards")
    assert mdp.mean_rewards == ((4,), (1,))


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("mod(-k, 3) + mod(-k-1, 3)", 2),
        ("22/7 + k/2", F(65, 14)),
        ("k - 2 - 1 + 12/2/k*2", 4),
        ("round(-k/2) * 10 + round(k/2)", -8),
        ("floor(k*0.1*10) + ceil(0.1*k/0.3) + floor(-k/2)", 2),
        ("pow(k, 40) + 1 - k^40", 1),
        ("pow(k*3.0, 0.5) + pow(2.0, -k)", F(25, 8)),
        ("log(pow(10, k), 10) + log(2, 8) + log(k, 1/9)", F(17, 6)),
        ("floor(log(k, 2)) + ceil(pow(k, 0.5))", 3),
        ("func(max, 1, k, 2) + min(k, 1/2)", F(7, 2)),
        ("k=1 ? 1 : k=3 ? 2 : 1/0", 2),
        ("min(k) + max(k/2)", F(9, 2)),
        ("1e-2 + .5", F(51, 100)),
    ],
)
def test_numbers_are_exact(load, expression, value):
    assert load(with_k_at_3(f"true : {expression}")).mean_rewards == ((value,),)


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("k*0.1 = 0.3", True),
        ("k + 1e-30 = k", False),
        ("9007199254740992 + k - 2 > 9007199254740992", True),
        ("!k=2", True),
        ("!k=3 | k=3", True),
        ("k=3 | k=2 & k=1", True),
        ("k=3 | k=2 => k=1", False),
        ("k=1 => k=2 <=> k=3", True),
        ("k=1 => k=3 => k=2", True),
        ("k=3 => k=1 => 1/0 > 0", True),
        ("k=3 => k>2 => k>1 => k=0", False),
        ("k<1 = k<2", True),
        ("k<1 = !k<2 & k=3", False),
        ("k=3 | 1/(k-3) > 0", True),
        ("pow(k, 0.5) != 1.7320508075688772", True),
    ],
)
def test_conditions_are_exact_and_bind_as_in_prism(load, condition, holds):
    assert load(with_k_at_3(f"{condition} : 1")).mean_rewards == ((holds,),)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("mod(1, k-3)", "needs two integers"),
        ("mod(k/2, 2)", "needs two integers"),
        ("1/(k-3)", "divides by zero"),
        ("log(k, 1)", "divides by zero"),
        ("pow(k, 0.5)", "is not known to be rational"),
        ("floor(pow(k, 0.5) * pow(k, 0.5))", "depends on irrational numbers"),
        ("pow(k, 1000000000)", "has more than 100,000 binary digits"),
        ("k>1", "must be a number"),
        ("floor(k, 2)", "has the wrong number of arguments"),
    ],
)
def test_a_refusal_names_the_expression(load, expression, cause):
    with pytest.raises(srl.InputError) as refusal:
        load(with_k_at_3(f"true : {expression}"))
    assert f"line 1: `{expression}` {cause}" in str(refusal.value)


def test_constants_ranges_initial_values_and_probabilities_are_exact(load):
    mdp = load(
        """dtmc const N = mod(-4, 2) + 2; const double p; const bool b; const double never = 1/(N-2);
        module m k : [mod(-2, 2)..N] init floor(0.3/0.1) - 1; [] b -> p : (k'=mod(k-3, 3)) + 1-p : (k'=0); endmodule
        rewards true : k; endrewards""",
        constants="p=1/3, b=true",
    )
    assert mdp.names.states == ("k=2", "k=0") and mdp[0, 0].p == {0: F(1, 3), 1: F(2, 3)}


def test_initial_states_may_be_a_condition(load):
    text = """dtmc module m k : [0..3]; b : bool; [] true -> true; endmodule
        init mod(k-2, 2)=0 & k*0.1 <= 0.3 & (b | k>0) endinit rewards b : 1; endrewards"""
    assert load(text).names.states == ("b=false,k=2", "b=true,k=0", "b=true,k=2")
    huge = "dtmc module m k : [0..1e30]; [] true -> true; endmodule init k=7 endinit rewards endrewards"
    assert load(huge).names.states == ("k=7",)


def test_a_copy_renames_inside_formulas_but_not_inside_constants(load):
    mdp = load(
        """mdp const p = 1; const q = 2; const twice = 2*p; formula inner = p + x; formula outer = inner + twice;
        module a x : [0..9]; [s] x=0 -> (x'=outer); [s] x>0 -> true; endmodule
        module b = a [x=y, p=q] endmodule
        rewards true : inner; endrewards"""
    )
    assert mdp.names.states == ("x=0,y=0", "x=3,y=4") and mdp.mean_rewards == ((1,), (4,))


def test_choices_with_one_action_and_distribution_merge(load):
    text = (PROGRAMS / "duplicate-choice.prism").read_text()
    mdp = load(text)
    assert mdp.names.actions == (("good", "bad"),) * 2
    assert round(float(srl.bounds(mdp).K_unstructured.lower), 5) == 1.56609
    assert load(text.replace("x=0  -> 0.5:(x'=0) + 0.5:(x'=1)", "x=0 -> 1/2:(x'=1) + 1/2:true")) == mdp
    assert load(text.replace("[bad]  x=0", "[other] x=0")).shape == (3, 2)
    # A chain still takes each of its three commands equally often.
    assert load(text.replace("mdp", "dtmc"))[0, 0].r == F(9 + 5 + 5, 30)


def test_a_chain_averages_its_commands_and_their_rewards(load):
    mdp = load(THIRDS.replace("mdp", "dtmc").replace("[go] s=0 -> (", "[] s=0 -> ("))
    assert mdp[0, 0].p == {0: F(1, 6), 1: F(2, 3), 2: F(1, 6)} and mdp[0, 0].r == F(1, 20)


def test_rounded_probabilities_follow_the_rule_for_rows(load):
    with pytest.warns(RowsChanged, match="line 4"):
        assert load(THIRDS.replace("1/3", "0.3333333333"), rewards="bernoulli") == THIRDS_MODEL


def test_numbers_that_a_program_printed_are_read_as_in_other_formats(load):
    with pytest.warns(RowsChanged):
        mdp = load(
            """mdp module m k : bool; [] true -> 0.3333333333333333 : (k'=false) + 0.6666666666666667 : (k'=true);
            endmodule rewards true : 0.30000000000000004; endrewards"""
        )
    assert mdp[0, 0].p == {0: F(1, 3), 1: F(2, 3)} and mdp[0, 0].r == F(3, 10)


def test_a_rounded_number_splits_no_tie_wherever_it_stands(load):
    text = """mdp const double p; const double q = 0.6666666666666667; const double r = 0.30000000000000004;
        module m k : bool;
        [a] true -> p : (k'=false) + 1-p : (k'=true);
        [b] true -> 1-q : (k'=false) + q : (k'=true);
        [c] true -> 0.3333333333333333 : (k'=false) + 1-0.3333333333333333 : (k'=true);
        endmodule rewards [a] true : r; [b] true : 2*r - 0.3; [c] true : 0.3; endrewards"""
    with pytest.warns(RowsChanged, match="4 numbers moved"):
        mdp = load(text, constants=f"p={1 / 3}", rewards="bernoulli")
    assert mdp == srl.MDP([[["1/3", "2/3"]] * 3] * 2, [["3/10"] * 3] * 2)


def test_what_storm_adds_to_the_language_is_read(load):
    mdp = load(
        """mdp const N; const double one; formula f = rate<1; formula g = prob<N; label done = rate=1;
        module a rate : [0..2]; func : bool; [] f & !func -> one : (rate'=rate+1); [] !f -> true; endmodule
        module b = a [rate=prob, func=other, f=g] endmodule
        rewards true : 1; endrewards""",
        constants="N=+2,one=1.",
    )
    assert len(mdp.states) == 2 * 3 and mdp.names.state(5) == "func=false,other=false,prob=2,rate=1"


def test_the_old_words_for_constants(load):
    assert load(with_k_at_3("true : r*p", "rate r = 3; prob p;"), constants="p=1/2")[0, 0].r == F(3, 2)


@pytest.mark.parametrize("constants", ["b=True", "b=true;", {"b": True}])
def test_bad_constants_get_an_example(load, constants):
    with pytest.raises(srl.InputError, match="N=3,p=1/3"):
        load(with_k_at_3("b : 1", "const bool b;"), constants=constants)


def test_a_few_initial_states_are_found_among_many_valuations(load):
    text = """dtmc module m x : [0..3000]; y : [0..3000]; [] true -> true; endmodule
        init (x=1 & y=3) | (x=2 & y=4) endinit rewards endrewards"""
    assert load(text).names.states == ("x=1,y=3", "x=2,y=4")


def test_choosing_among_reward_models(load):
    text = (PROGRAMS / "two-unnamed-rewards.prism").read_text() + 'rewards "time" true : 3; endrewards'
    for asked in None, "4", "":
        with pytest.raises(srl.InputError, match=r"--reward-model.*1 \(unnamed\), 2 \(unnamed\), 3 \(time\)"):
            load(text, reward_model=asked)
    assert [load(text, reward_model=asked)[0, 0].r for asked in ("1", 2, "3", "time")] == [1, F(1, 2), 3, 3]


def test_long_programs_need_no_deep_recursion(load):
    doubling = "formula f0 = k;" + "".join(f"formula f{n + 1} = f{n} + f{n};" for n in range(60))
    cases = "".join(f"k={n} ? {n} : " for n in range(1200, 0, -1))
    assert load(with_k_at_3(f"true : f60; true : {cases} 0", doubling))[0, 0].r == 3 * 2**60 + 3
    with pytest.raises(srl.InputError, match="nest too deep"):
        load(with_k_at_3("true : " + "-" * 2000 + "k"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1/3", "0.333", "line 4: .*0.999, not 1.*in state s=0"),
        ("1/4", "1e-999999999", "line 8: .*exponent"),
        pytest.param("1/4", "0." + "7" * 40_000, "line 8: .*binary digits", id="long"),
        ("(s'=2)", "(s'=s+3)", "line 4: an update takes s out of its range"),
        ("(s'=2)", "(s'=(s+1)/2)", r"`\(s\+1\)/2` is not an integer"),
        ("(s'=2)", "(s'=2)&(s'=1)", "updates a variable twice"),
        ("(s'=2)", "(t'=2)", "does not update a variable of module m"),
        ("init 0", "init 3", "starts out of its range"),
        ("s>0", "ss>0", "line 6: nothing is named 'ss'; did you mean 's'"),
        ("endmodule", "", "line 8, column 1: PRISM does not expect 'rewards"),
        ("endrewards", "", "does not expect the end"),
        ("[go] true", "[og] true", "rewards an action that no command has"),
        ("mdp", "ctmc", "`ctmc` cannot be read"),
        ("mdp", "mdp const int N;", "--constants N="),
        ("mdp", "mdp const s = 1;", "`s` is declared more than once"),
        ('rewards "r" s=1', "formula f = !f; rewards f", "`f` is defined in terms of itself"),
        ("endmodule", "endmodule init s=1 endinit", "has an initial value, although"),
    ],
)
def test_a_bad_program_gets_its_cause(load, old, new, message):
    with pytest.raises(srl.InputError, match=message):
        load(THIRDS.replace(old, new))


def test_exploration_stops_at_the_limit(load, monkeypatch):
    monkeypatch.setattr(laws, "MAX_STATES", 50)
    with pytest.raises(srl.InputError, match="limited to 50 states"):
        load("mdp module m t : int; [] true -> (t'=t+1); endmodule rewards true : 1; endrewards")
    with pytest.raises(srl.InputError, match="2,000,000 trials"):
        load("mdp module m t : int; endmodule init t>0 endinit rewards true : 1; endrewards")


@pytest.mark.parametrize("name", ["dtmc/leader-3-5.pm", "mdp/csma2-2.nm", "mdp/coin2-2.nm", "mdp/two_dice.nm"])
def test_storm_builds_the_same_model(name):
    stormpy = pytest.importorskip("stormpy")
    path = Path(stormpy.__file__).parent / "examples" / "files" / name
    model = stormpy.build_model[stormpy.Rational](stormpy.parse_prism_program(path, simplify=False))
    mdp, _ = srl.load(path)
    rows = [
        {entry.column: F(str(entry.value)) for entry in model.transition_matrix.get_row(c)}
        for c in range(model.nr_choices)
    ]
    starts = [*model.nondeterministic_choice_indices] if name.startswith("mdp") else range(len(rows) + 1)
    for x in mdp.states:  # Storm keeps the choices that PRISM merges.
        theirs = {frozenset(row.items()) for row in rows[starts[x] : starts[x + 1]]}
        assert {frozenset(kernel.p.items()) for kernel in mdp.kernels[x]} == theirs
    assert (len(mdp.states), len(mdp.pairs)) == (model.nr_states, model.nr_choices - 36 * ("dice" in name))
