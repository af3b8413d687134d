"""Tables as people save them."""

import re
import unicodedata
from fractions import Fraction as F
from pathlib import Path

import pytest

import structured_rl as srl
from structured_rl.formats.csv_models import from_csv
from structured_rl.formats.options import Options, ReadingNote

CLEAN = (Path(__file__).parents[2] / "examples" / "models" / "machine.csv").read_text()
INPUTS = Path(__file__).parent / "inputs"
HEADER, BODY = CLEAN.split("\n", 1)
MACHINE = srl.MDP(
    [[["4/5", "1/5"], ["19/20", "1/20"]], [["1/10", "9/10"], ["7/10", "3/10"]]], [["9/10", "1/2"], ["2/5", "1/10"]]
)


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


def numbered(*labels):
    text = BODY
    for old, new in zip(["good", "worn", "run", "service"], labels):
        text = text.replace(old, new)
    return "idstatefrom,idaction,idstateto,probability,reward\n" + "".join(reversed(text.splitlines(keepends=True)))


VARIANTS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons and decimal commas": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": each_line(lambda line: ", ".join(f'"{cell}"' for cell in line.split(","))),
    "header as words": "State,ACTION,Next state,Probability,Reward\n" + BODY,
    "header as symbols": "s,a,s′,p,r\n" + BODY,
    "reversed columns": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "extra columns": each_line(lambda line: f"note,{line},"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "title": 'A "machine, by state\n\n' + CLEAN,
    "percentages": CLEAN.replace("0.8", "80%").replace("0.05", "5.0 %").replace("0.5", "50%"),
    "fractions and exponents": CLEAN.replace("0.8", "4/5").replace("0.05", "5E-02"),
    "accents": CLEAN.replace("worn", "usé").replace("usé", unicodedata.normalize("NFD", "usé"), 1),
    "a transition in two parts": CLEAN.replace("0.8,0.9", "0.5,0.9\ngood,run,good,0.3,0.9"),
    "one outcome": each_line(lambda line: line + (",idoutcome" if line == HEADER else ",0")),
    "an unavailable action": CLEAN + "worn,sell,good,0,-Inf\n",
    "from 0": numbered("0", "1", "0", "1"),
    "from 1": numbered("1", "2", "1", "2"),
    "numbers in their order": numbered("9", "10", "2", "11"),
    "indices as floats": numbered("0.0", "1.000e+00", "0", "1").replace("1.000e+00", "1", 1),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_the_same_model(name, tmp_path):
    data = VARIANTS[name]
    (tmp_path / "M.CSV").write_bytes(data if isinstance(data, bytes) else data.encode())
    assert srl.load(tmp_path / "M.CSV", rewards="bernoulli") == (MACHINE, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\ngood,run,worn,0.2,0.9", "line 11: the transition is a duplicate of line 3"),
        (CLEAN.replace("good,run,worn", "good,run,wron"), "line 3: state 'wron' has no action"),
        (HEADER + "\n0,0,99999999999,1,0", "line 2: state '99999999999' has no action"),
        (CLEAN.replace("0.95", "0.94"), r"line 4: .*\(state good, action service\).* 0.99, not 1; --normalize"),
        (CLEAN.replace("0.95", "n/a"), "line 4: the probability 'n/a' is not a number"),
        (CLEAN.replace("0.95", "1e-999999999"), "line 4: .*exponent"),
        (CLEAN.replace("0.95", ""), "line 4: the probability is empty"),
        (CLEAN.replace("0.95", "0,95"), "line 4: 6 cells under 5 headings"),
        (CLEAN.replace("0.95", '"0.95'), "line 4: unexpected end"),
        (CLEAN + "Total,,,4,3.8", "line 10: the next_state is empty in the row of 'Total'"),
        (CLEAN.replace("probability", "probabilty"), "line 1: the header has no column named probability"),
        (each_line(lambda line: line + ",P"), "line 1: the columns 'probability' and 'P' both give"),
        (HEADER + '\n0,0,0,1,"1,250"', "line 2: the reward 1,250 may be a decimal or thousands"),
        (HEADER.replace(",", ";") + "\n0;0;0;1,0;1.250", "line 2: the reward 1.250 may be"),
        (HEADER + ",reward_law\n0,0,0,1,0.5,bernouli", "line 2: .*bernoulli or deterministic, not 'bernouli'"),
        ((INPUTS / "outcome-column.csv").read_text(), "line 3: the column idoutcome .* keep the rows of one"),
        (HEADER + "\n0,0,0,1,inf", "line 2: the reward 'inf' is not a finite"),
        (HEADER + ",done\n0,0,1,1,1,True\n1,0,0,1,0,False", "line 2: this row ends an episode, but state '1'"),
        (HEADER, "no rows"),
        (BODY, "no header"),
    ],
)
def test_what_is_ambiguous_names_its_line(text, message):
    with pytest.raises(srl.InputError, match=f"^m.csv.*{message}"):
        from_csv(text, "m.csv")


def test_a_repeated_transition_adds_up_and_may_pay_differently():
    assert srl.solve(srl.load(INPUTS / "repeated-rows.csv")[0]).gain == (2,)
    mdp = from_csv(HEADER + "\n0,0,0,0.25,0\n0,0,0,0.5,0.5\n0,0,0,0.25,0\n0,1,0,1,0.5", "m.csv")
    assert mdp == srl.MDP([[[1], [1]]], [[{0: "1/2", "1/2": "1/2"}, {"1/2": 1}]])
    with pytest.raises(srl.InputError, match="duplicate of line 2"):
        from_csv(HEADER + "\n0,0,0,1,0\n0,0,0,1,0", "m.csv", Options(normalize=True))


def test_episodes_that_end_in_a_final_state_need_no_choice():
    assert srl.solve(from_csv(HEADER + ",done\n0,0,1,1,1,True\n1,0,1,1,0.0,True", "m.csv")).bias == (1, 0)


def test_k_waits_for_the_law(tmp_path):
    path = tmp_path / "m.csv"
    path.write_text(HEADER + "\n0,0,0,1,0.9\n0,1,0,1,0.5")
    waiting = srl.bounds(*srl.load(path))
    assert waiting.K_unstructured is None and "--rewards bernoulli" in waiting.reasons["K_unstructured"]
    for law, K in ("bernoulli", 0.783), ("deterministic", 0.249):
        assert round(float(srl.bounds(*srl.load(path, rewards=law)).K_unstructured.lower), 3) == K


def test_the_option_replaces_a_reward_that_depends_on_the_next_state(tmp_path):
    (tmp_path / "m.csv").write_text(CLEAN.replace("0.3,0.1", "0.3,0.6"))
    mdp, _ = srl.load(tmp_path / "m.csv")
    assert mdp[1, 1].r == F(7, 100) + F(18, 100)
    assert re.search("depends on the next state.*--rewards bernoulli", srl.bounds(mdp).reasons["K_unstructured"])
    with pytest.warns(ReadingNote, match=r"4 pairs, such as \(state good, action run\), became bernoulli"):
        mdp, _ = srl.load(tmp_path / "m.csv", rewards="bernoulli")
    assert mdp == srl.MDP(MACHINE.transitions, [["9/10", "1/2"], ["2/5", "1/4"]])


def test_no_law_is_asked_for_when_it_would_not_help(tmp_path):
    (tmp_path / "m.csv").write_text(HEADER + "\n0,0,0,1,0.9\n0,1,0,1,5")
    assert "outside [0, 1]; scale the rewards" in srl.bounds(*srl.load(tmp_path / "m.csv")).reasons["K_un"]


@pytest.mark.parametrize(
    ("yes", "no"), [("T", "F"), ("y", "n"), ("1.000e+00", "0.000e+00"), ("1.00", ""), ("x", "No"), ("1", "NA")]
)
def test_every_spelling_of_an_episodes_end_counts(yes, no):
    with pytest.raises(srl.InputError, match="line 3: this row ends an episode"):
        from_csv(HEADER + f",done\n1,0,0,1,0,{no}\n0,0,1,1,1,{yes}", "m.csv")
    assert from_csv(HEADER + f",done\n0,0,1,1,1,{yes}\n1,0,1,1,0.0e+00,{yes}", "m.csv").mean_rewards == ((1,), (0,))


@pytest.mark.parametrize("thousand", ["1,000", "1.000"])
def test_the_label_of_a_thousand_is_not_1(thousand):
    mdp = from_csv(f"s;a;y;p;r\n1;stay;{thousand};1;1\n{thousand};go;1;1;0", "m.csv")
    assert mdp.names.states == ("1", thousand)
