"""Every source gives the same model, however its numbers were rounded."""

import json
import subprocess
import sys
import tempfile
from decimal import Decimal
from fractions import Fraction as F
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from structured_rl import MDP, bounds, load, solve
from structured_rl.reading.rows import RowsChanged

pytestmark = pytest.mark.filterwarnings("ignore::structured_rl.RowsChanged")

INPUTS = Path(__file__).parent / "inputs"
EXAMPLES = Path(__file__).parents[2] / "examples" / "models"


def test_an_array_and_each_file_agree_and_report(tmp_path):
    P = np.random.default_rng(0).dirichlet(np.ones(3), size=(3, 2))
    P[0, 0], R = 1 / 3, np.full((3, 2), 0.1)
    (tmp_path / "m.json").write_text(json.dumps({"transitions": P.tolist(), "rewards": R.tolist()}))
    rows = [[*place, P[place], 0.1] for place in np.ndindex(P.shape)]
    np.savetxt(tmp_path / "m.csv", rows, "%s", ",", header="state,action,next_state,probability,reward")
    np.savez(tmp_path / "m.npz", P=P, R=R)
    with pytest.warns(RowsChanged) as reports:
        expected = MDP(P, R)
    assert "1 row of probabilities held rounding errors and became simple fractions" in str(reports[0].message)
    for source in (P, R), *tmp_path.iterdir():
        with pytest.warns(RowsChanged) as again:
            assert load(source, rewards="bernoulli")[0] == expected
        assert [str(report.message) for report in again] == [str(report.message) for report in reports]


def drn_lines(P, R):
    yield f"@type: MDP\n@reward_models\nr\n@nr_states\n{len(P)}\n@model"
    for x, state in enumerate(P):
        yield f"state {x}"
        for a, row in enumerate(state):
            yield f"action {a} [{R[x, a]!s}]"
            yield from (f"{y} : {chance!s}" for y, chance in enumerate(row))


def prism_lines(P, R):
    yield f"mdp module m s : [0..{len(P) - 1}];"
    for x, a in np.ndindex(R.shape):
        yield f"[a{a}] s={x} -> " + " + ".join(f"{chance!s} : (s'={y})" for y, chance in enumerate(P[x, a])) + ";"
    yield "endmodule init true endinit rewards"
    yield from (f"[a{a}] s={x} : {R[x, a]!s};" for x, a in np.ndindex(R.shape))
    yield "endrewards"


def every_route(P, R, folder):
    """The model of these arrays, as each source gives it."""
    (folder / "m.json").write_text(json.dumps({"transitions": P.tolist(), "rewards": R.tolist()}))
    rows = [[*place, P[place], R[place[:2]]] for place in np.ndindex(P.shape)]
    header = "state,action,next_state,probability,reward"
    (folder / "m.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    np.savetxt(folder / "wide.csv", rows, delimiter=",", header=header)
    np.savez(folder / "m.npz", P=P, R=R)
    (folder / "m.drn").write_text("\n".join(drn_lines(P, R)))
    (folder / "m.prism").write_text("\n".join(prism_lines(P, R)))
    steps = [[[(chance, y, False) for y, chance in enumerate(row)] for row in state] for state in P]
    sources = (P, R), (P.tolist(), R.tolist()), SimpleNamespace(P=steps, R=R), *folder.iterdir()
    return [MDP(P, R), MDP(P.tolist(), R.tolist()), *(load(source, rewards="bernoulli")[0] for source in sources)]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_rounding_splits_no_tie(kind, tmp_path):
    third, tenth = kind(1 / 3), kind(0.1)
    P = np.array([[[third, 2 * third], [third, 1 - third], [kind(0.9), tenth]]] * 2)
    R = np.array([[tenth + 2 * tenth, kind(0.3), 1 - kind(0.9)], [third, 1 - 2 * third, kind(0)]])
    rows = [["1/3", "2/3"], ["1/3", "2/3"], ["9/10", "1/10"]]
    meant = MDP([rows] * 2, [["3/10", "3/10", "1/10"], ["1/3", "1/3", 0]])
    models = every_route(P, R, tmp_path)
    if kind is np.float32:  # In three formats, 1 - 0.9 is the text 0.100000024, which a person may have typed.
        assert [mdp[0, 2].r for mdp in models if mdp != meant] == [F("0.100000024")] * 3
        assert [mdp.transitions for mdp in models] == [meant.transitions] * 11
    else:
        assert models == [meant] * 11


def test_the_constant_of_a_tie_in_doubles():
    mdp, _ = load(INPUTS / "split-tie.npz", rewards="bernoulli")
    assert round(float(bounds(mdp).K_unstructured.lower), 2) == 3.86


def test_a_table_of_doubles_keeps_its_ties_under_the_header_that_we_write(tmp_path):
    rows = f"0,0,0,{1 / 3},{0.1 + 0.2}\n0,0,1,{1 - 1 / 3},{0.1 + 0.2}\n1,0,0,1,0.3\n"
    (tmp_path / "m.csv").write_text("state,action,next_state,probability,reward\n" + rows)
    with pytest.warns(RowsChanged):
        mdp, _ = load(tmp_path / "m.csv", rewards="bernoulli")
    assert mdp == MDP([[["1/3", "2/3"]], [[1, 0]]], [["3/10"], ["3/10"]])


def test_plain_sources_import_nothing_heavy():
    sources = [str(EXAMPLES / "taxicab.json"), str(EXAMPLES / "machine.csv"), "two-cluster"]
    code = f"import sys, structured_rl\nfor s in {sources}: structured_rl.load(s)\nprint(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "scipy", "pandas", "sympy"} & set(modules)


@st.composite
def small_models(draw, most):
    """Arrays of 3 states and 2 actions, of fractions with denominators up to `most`."""

    def row():
        total = draw(st.integers(1, most))
        low, high = sorted(draw(st.integers(0, total)) for _ in range(2))
        return [F(low, total), F(high - low, total), F(total - high, total)]

    rewards = [[draw(st.fractions(0, 1, max_denominator=most)) for _ in range(2)] for _ in range(3)]
    return np.array([[row(), row()] for _ in range(3)]), np.array(rewards)


def assert_every_route_gives(P, R, rounded):
    with tempfile.TemporaryDirectory() as folder:
        models = every_route(rounded(P), rounded(R), Path(folder))
    assert models == [MDP(P, R)] * 11


@settings(max_examples=40)
@given(small_models(100), st.integers(9, 17))
def test_small_fractions_come_back_from_their_prints(model, digits):
    assert_every_route_gives(*model, np.vectorize(lambda exact: float(f"{float(exact):.{digits}g}")))


@settings(max_examples=25)
@given(small_models(26))
def test_small_fractions_come_back_from_singles(model):
    assert_every_route_gives(*model, lambda exact: exact.astype(np.float32))


@given(st.sampled_from(["0.500000001", "0.3333333333", "0.33333334", "0.1234567", str(98 / 99)]), st.data())
def test_a_number_means_the_same_beside_any_other_row(number, data):
    other = data.draw(st.sampled_from([["0.333333333"] * 3, ["0.33333334"] * 3, [1 / 3] * 3]))
    P, R = [[[number, str(1 - Decimal(number)), 0]], [[1, 0, 0]], [[1, 0, 0]]], [[number], [0], [0]]
    assert MDP(P, R)[0, 0] == MDP([*P[:2], [other]], R)[0, 0]


def test_a_residue_beside_a_1_opens_no_trap():
    assert solve(load(INPUTS / "residue.csv")[0]).gain == (F(9, 10), F(1, 10))


@pytest.mark.parametrize("name", ["thirds.prism", "thirds.drn", "thirds.csv"])
def test_an_export_has_the_constant_of_its_program(name):
    mdp, _ = load(INPUTS / name, rewards="bernoulli")
    assert round(float(bounds(mdp).K_unstructured.lower), 5) == 2.07010
