import json

import pytest

from structured_rl import InputError
from structured_rl.reading.names import Names
from tests.helpers.conformance import read_log

STEPS = [(0, 0, "1/2"), (1, 1, "1"), (1, 0, "0"), (0, 1, "1/4")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "state,action,reward\n0,0,0.5\n1,1,1\n1,0,0\n0,1,0.25"),
        (
            "a.CSV",
            "\ufeffMy run\r\n\r\nReward ; Note; STATE;Action\r\n0,5;x;0;0\r\n1;;1;1\r\n;;;\r\n0;;1;0\r\n25%;;0;1\r\n",
        ),
        ("a.tsv", "t\tx\ta\tr\tnext state\n1\t1\t1\t1/2\t2\n2\t2\t2\t1\t2\n3\t2\t1\t0\t1\n4\t1\t2\t.25\t1\n"),
        ("a.txt", "# state,action,reward\n0.0e+00,0.0,5e-1\n1.0e+00,1.0,1\n1.0e+00,0.0,0\n0.0e+00,1.0,0.25"),
        ("a.csv", "state,action,reward\nété,go,0.5\nhiver,$x$,1\nhiver,go,0\ne\u0301te\u0301,$x$,0.25"),
        (
            "a.jsonl",
            "\ufeff"
            + "\r\n\r\n".join(json.dumps({"State": x, "action": a, "reward": r, "q": []}) for x, a, r in STEPS),
        ),
    ],
)
def test_a_log_as_people_save_it_reads_the_same(name, text, tmp_path):
    log = read_log(tmp_path, text, name)
    assert ([(x, a, str(r)) for _, x, a, r in log.steps], log.shape) == (STEPS, (2, 2))


def test_a_models_names_fix_the_order(tmp_path):
    names = Names(("a", "b"), (("stay", "move"), ("back",)))
    log = read_log(tmp_path, "state,action,reward\nb,back,0\na,move,1", actions=(2, 1), names=names)
    assert [step[1:3] for step in log.steps] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("state,action,rewrd\n0,0,0", "no column named reward"),
        ("state,action,reward\n0,0,2", r"line 2: DEL needs rewards in \[0, 1\]"),
        ("state,action,reward\n0,0,1e-999999999", "line 2.*exponent"),
        ("state,action,reward\n0,0,0\nO,0,0", "line 3: 'O' is not one of"),
        ("state,action,reward\n0,0,0\n2,0,0", "line 3: 2 is not one of the states 0 to 1.*--states"),
        ("state,action,reward,next_state\n0,0,0,99999999999", "line 2: .* is not one of the states"),
        ("state,action,reward,next_state\n0,0,0,1\n0,0,0,1", "line 3: the state is not the next state"),
        ("t,state,action,reward\n1,0,0,0\n3,0,0,0", "line 3: t is 3 where 2 is due"),
        ("state,action,reward\n" + "".join(f"{x},0,0\n" for x in range(5000)), "at most"),
        ('{"state": 0, "action": 0}', "line 1: the step has no reward"),
        ('{"state": 0, "action": 0, "reward": NaN}', "line 1: the reward must be a finite number"),
        ('{"state": 0, "x": 1, "action": 0, "reward": 0}', "two keys give the state"),
        ('{"format": 2}', "format 1"),
        ('{"format": 1, "actions": [99999999999]}\n{"state": 0, "action": 0, "reward": 0}', "at most"),
        ('{"format": 1, "actions": [1, 0]}\n{"state": 0, "action": 0, "reward": 0}', "at least"),
        ("[" * 200_000, "nests"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_log_is_refused_with_its_cause(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read_log(tmp_path, text, "log")
