"""DRN files in both directions, with Storm as the peer."""

from fractions import Fraction as F
from pathlib import Path

import pytest

import structured_rl as srl
from structured_rl.formats.options import ReadingNote
from structured_rl.formats.saving import save
from structured_rl.reading.rows import RowsChanged
from tests.helpers.small_sources import THIRDS, THIRDS_MODEL

EXAMPLES = Path(__file__).parents[2] / "examples" / "models"
INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture
def stormpy():
    return pytest.importorskip("stormpy")


def edited(folder, *changes):
    save(path := folder / "m.drn", THIRDS_MODEL)
    text = path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text, newline="")
    return path


def test_we_read_what_storm_wrote(stormpy, tmp_path):
    (tmp_path / "m.prism").write_text(THIRDS)
    program = stormpy.parse_prism_program(tmp_path / "m.prism")
    stormpy.io.export_to_drn(stormpy.build_model[stormpy.Rational](program), tmp_path / "exact.drn")
    stormpy.io.export_to_drn(stormpy.build_model(program), tmp_path / "double.drn")
    assert srl.load(tmp_path / "exact.drn", rewards="bernoulli")[0] == THIRDS_MODEL
    with pytest.warns(RowsChanged):
        assert srl.load(tmp_path / "double.drn", rewards="bernoulli")[0] == THIRDS_MODEL


def test_choosing_among_reward_models_that_are_unnamed_or_all_zero(stormpy, tmp_path):
    (tmp_path / "m.prism").write_text(THIRDS + 'rewards true : 2; endrewards rewards "none" s>5 : 1; endrewards')
    program = stormpy.parse_prism_program(tmp_path / "m.prism")
    stormpy.io.export_to_drn(stormpy.build_model[stormpy.Rational](program), path := tmp_path / "m.drn")
    with pytest.raises(srl.InputError, match="several reward models"):
        srl.load(path)
    assert [srl.load(path, reward_model=name)[0][1, 0].r for name in ("r", "none")] == [F(1, 4), 0]
    with pytest.warns(ReadingNote):
        assert {srl.load(path, reward_model=number)[0][1, 0].r for number in "123"} == {F(1, 4), 2, 0}


@pytest.mark.parametrize("source", [EXAMPLES / "taxicab.json", "river-swim", "random:4,3,1"])
def test_storm_finds_the_same_gain_in_our_drn(stormpy, source, tmp_path):
    mdp, _ = srl.load(source)
    save(tmp_path / "m.drn", mdp)
    model = stormpy.build_model_from_drn[stormpy.Rational](tmp_path / "m.drn")
    result = stormpy.model_checking(model, stormpy.parse_property("Rmax=? [LRA]"))
    assert F(str(result[0].value)) == srl.solve(mdp).gain[0]


@pytest.mark.parametrize(
    "changes",
    [
        [("@nr_choices\n4\n", ""), ("@value_type: rational\n", "")],
        [("1/3", "$0"), ("@reward_models", "@placeholders\n$0 : 1/3\n@reward_models")],
        [("\n", " \r\n"), ("\t", "  ")],
        [("\n", "\r")],
        [("state 1", "// a comment\nstate 1")],
    ],
    ids=["older", "placeholders", "spacing", "returns", "comments"],
)
def test_other_ways_to_write_the_same_file(changes, tmp_path):
    assert srl.load(edited(tmp_path, *changes))[0] == THIRDS_MODEL


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("@nr_states\n3", "@nr_states\n99999999999", "200,000 states"),
        ("@nr_states\n3", "@nr_states\n4", "lists 3 states, but @nr_states is 4"),
        ("@nr_choices\n4", "@nr_choices\n5", "lists 4 actions"),
        ("MDP", "CTMC", "its type is CTMC"),
        ("MDP", "DTMC", "line 12: .*only one in a DTMC"),
        ("@parameters\n", "@parameters\np", "it has parameters"),
        ("state 1", "state 2", "line 19: state 1 should start here"),
        ("2 : 1/3", "99999999999 : 1/3", "line 16: next state 99999999999"),
        ("2 : 1/3", "1 : 1/3", "line 16: next state 1 is listed twice"),
        ("2 : 1/3", "2 : 1/4", "line 13: .*sum to 11/12"),
        ("action 1 [", "action go on [", "line 17: this cannot be read whole"),
        ("[0] init", "init [1]", "line 12: this cannot be read whole"),
        ("[1/4]", "[1/0]", "line 20: .*divides by zero"),
        ("bernoulli", "bernoulli other", "several reward models"),
    ],
)
def test_a_bad_drn_gets_its_cause(old, new, message, tmp_path):
    with pytest.raises(srl.InputError, match=message):
        srl.load(edited(tmp_path, (old, new)))


@pytest.mark.filterwarnings("error")
def test_a_number_says_which_reward_model_it_took():
    with pytest.warns(ReadingNote, match="reward model 1 of this file is 'second'"):
        assert srl.load(INPUTS / "two-rewards.drn", reward_model="1")[0][0, 0].r == F(9, 10)
    for name, asked in ("two-rewards.drn", "first"), ("two-rewards.prism", "1"):
        assert srl.load(INPUTS / name, reward_model=asked)[0][0, 0].r == F(1, 10)


@pytest.mark.parametrize("line", ["go[0.5]", "[0.5]", "go [0.5", "go 0.5", "go [0.5] [1]", "go [0.5] 1", "go (0.5)"])
def test_an_action_line_is_read_whole_or_refused(line, tmp_path):
    text = (INPUTS / "glued-reward.drn").read_text()
    (path := tmp_path / "m.drn").write_text(text.replace("go[0.5]", line))
    with pytest.raises(srl.InputError, match="line 12: this cannot be read whole"):
        srl.load(path)
    path.write_text(text.replace("go[0.5]", "go [0.5]"))
    assert srl.load(path)[0][0, 0].r == F(1, 2)


def test_a_decimal_comma_is_not_taken_for_two_rewards(tmp_path):
    with pytest.raises(srl.InputError, match="line 20: it needs one reward for each of 1"):
        srl.load(edited(tmp_path, ("[1/4]", "[0,25]")), reward_model="bernoulli")
