"""Arrays in every layout."""

from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
import sympy
from scipy import sparse

import structured_rl as srl
from tests.helpers.small_sources import P, R

EXPECTED = srl.MDP(P.astype(str).tolist(), R.astype(str).tolist())
INPUTS = Path(__file__).parent / "inputs"
ASS = P.transpose(1, 0, 2)


def exact(matrix):
    return sympy.Matrix(matrix.shape[0], matrix.shape[1], [sympy.Rational(str(value)) for value in matrix.flat])


@pytest.mark.parametrize(
    ("arrays", "layout"),
    [
        ((P, R), None),
        ((ASS, R), None),
        ((ASS, R.T), None),
        ((P.transpose(0, 2, 1), R), None),
        ((P.transpose(0, 2, 1), np.repeat(R[:, None, :], 3, axis=1)), "SSA"),
        ((P.astype(np.float32), R.astype(np.float32)), None),
        ((ASS.tolist(), R.tolist()), None),
        ((P, np.repeat(R[:, :, None], 3, axis=2)), None),
        (([sparse.csr_matrix(p) for p in ASS], sparse.csr_array(R)), None),
        ((sparse.coo_array(P), R), None),
        (([exact(p) for p in ASS], exact(R)), None),
        ((sparse.csr_array(P.reshape(6, 3)), R), "SAS"),
        ((ASS.reshape(6, 3), R), "ASS"),
    ],
)
def test_the_same_model(arrays, layout):
    assert srl.load(arrays, layout=layout, rewards="bernoulli")[0] == EXPECTED


def test_the_constructor_takes_arrays_in_the_files_layout():
    assert srl.MDP(P, R) == srl.MDP([exact(p) for p in P], exact(R)) == EXPECTED
    assert srl.MDP([sparse.csr_array(p) for p in P], R) == EXPECTED
    with pytest.raises(srl.InputError, match=r"load\(\(P, R\)\)"):
        srl.MDP(ASS, R)


def test_rewards_by_state_and_by_transition():
    assert srl.load((ASS, [1, 2, 3]))[0].mean_rewards == ((1, 1), (2, 2), (3, 3))
    by_transition = np.broadcast_to([0, 10, 20], ASS.shape)
    assert srl.load((ASS, by_transition))[0].mean_rewards == ((5, 19), (0, F(25, 2)), (10, 16))


def test_an_ambiguous_layout_is_asked_for():
    arrays = [[[1, 0], [0, 1]], [[1, 0], [1, 0]]], [0, 1]
    with pytest.raises(srl.InputError, match="ambiguous: say --layout"):
        srl.load(arrays)
    assert srl.load(arrays, layout="SAS")[0][0, 1].p == {1: 1}
    assert srl.load(arrays, layout="ASS")[0][0, 1].p == {0: 1}


def test_actions_may_come_last():
    with pytest.raises(srl.InputError, match=r"ambiguous.*SSA as in MDPtoolbox"):
        srl.load(INPUTS / "actions-last.npz")
    assert set(srl.solve(srl.load(INPUTS / "actions-last.npz", layout="SSA")[0]).gain) == {F(11, 3)}


@pytest.mark.parametrize(("right", "wrong"), [("SSA", "SAS"), ("SSA", "ASS"), ("SAS or ASS", "SSA")])
def test_a_wrong_layout_gets_no_advice_to_normalize(right, wrong):
    cube, rewards = np.load(INPUTS / "actions-last.npz").values()
    with pytest.raises(srl.InputError, match=f"^the rows sum to 1 with --layout {right}, but not with {wrong}$"):
        srl.load((cube if right == "SSA" else cube.transpose(0, 2, 1), rewards), layout=wrong)


def test_square_rewards_are_not_guessed():
    toolbox, example = pytest.importorskip("mdptoolbox.mdp"), pytest.importorskip("mdptoolbox.example")
    given = example.forest(S=2)
    solver = toolbox.RelativeValueIteration(*given)
    for arrays, reward_layout in (given, "SA"), ((solver.P, solver.R), "AS"):
        with pytest.raises(srl.InputError, match="ambiguous: say --reward-layout"):
            srl.load(arrays, layout="ASS")
        # Always waiting, the forest is old for 9/10 of the time, and then pays 4.
        assert srl.solve(srl.load(arrays, layout="ASS", reward_layout=reward_layout)[0]).gain[0] == F(18, 5)
    assert srl.load((given[0], np.eye(2)), layout="ASS")[0].mean_rewards == ((1, 0), (0, 1))


def test_arrays_of_other_libraries():
    class Tensor:
        """What PyTorch's and JAX's arrays have in common."""

        def __init__(self, values):
            self.values, self.itemsize = np.array(values, dtype=np.float32), 4

        def __array__(self):
            return self.values

        def tolist(self):
            return self.values.tolist()

    assert srl.MDP(Tensor(P), Tensor(R)) == srl.load((Tensor(P), Tensor(R)), rewards="bernoulli")[0] == EXPECTED
    pandas = pytest.importorskip("pandas")
    assert srl.MDP(P, pandas.DataFrame(R)) == srl.load((P, pandas.DataFrame(R)), rewards="bernoulli")[0] == EXPECTED


@pytest.mark.filterwarnings("ignore::structured_rl.reading.rows.RowsChanged")
def test_single_precision():
    assert set(srl.solve(srl.load(INPUTS / "float32-thirds.npz")[0]).gain) == {F(1, 3)}


def test_unavailable_actions_are_dropped_and_the_others_keep_their_numbers(tmp_path):
    mdp, _ = srl.load(INPUTS / "minus-inf.npz")
    assert set(srl.solve(mdp).gain) == {F(14, 13)}
    assert mdp.names.actions == (("0",), ("1",), ("0", "1"))
    Q, rewards = np.load(INPUTS / "minus-inf.npz").values()
    states, actions = np.nonzero(rewards > -np.inf)
    blanked = np.where(rewards[:, :, None] > -np.inf, Q, 0)
    np.savez(tmp_path / "quantecon.npz", R=rewards, Q=blanked, beta=0.95)
    np.savez(tmp_path / "q-values.npz", P=np.where(blanked.any(2, keepdims=True), Q, np.nan), R=rewards, Q=rewards)
    np.savez(tmp_path / "by-transition.npz", blanked, np.repeat(rewards[:, :, None], 3, axis=2))
    np.savez(
        tmp_path / "pairs.npz", R=rewards[states, actions], Q=Q[states, actions], s_indices=states, a_indices=actions
    )
    for suffix in ".json", ".csv", ".npz", ".drn":
        assert srl.save(tmp_path / f"saved{suffix}", mdp) == []
    for path in tmp_path.iterdir():
        again, _ = srl.load(path)
        assert (again, again.names) == (mdp, mdp.names), path.name
    built = srl.MDP(blanked, rewards)
    assert (built.transitions, built.names) == (mdp.transitions, mdp.names)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_pymdptoolbox_forest(is_sparse):
    example = pytest.importorskip("mdptoolbox.example")
    # Always waiting, the forest is oldest for (9/10)² of the time, and then pays 4.
    assert srl.solve(srl.load(example.forest(is_sparse=is_sparse))[0]).gain[0] == 4 * F(9, 10) ** 2


def test_a_masked_reward_is_not_taken_for_zero():
    P, R = np.ones((1, 2, 1)), np.ma.array([[5.0, -1.0]], mask=[[True, False]])
    with pytest.raises(srl.InputError, match=r"masked; pass R\.filled\(-np\.inf\)"):
        srl.load((P, R))
    assert srl.solve(srl.load((P, R.filled(-np.inf)))[0]).gain == (-1,)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_mask_is_seen_in_any_array(kind):
    P, R = np.ones((1, 2, 1)), np.ma.array([[5, 1]], mask=[[True, False]], dtype=kind)
    for read in lambda: srl.MDP(P, R), lambda: srl.MDP(P, list(R)), lambda: srl.load((P, list(R))):
        with pytest.raises(srl.InputError, match="masked"):
            read()
    assert srl.MDP(P, np.ma.array(R.data / 5)).mean_rewards == ((1, F(1, 5)),)
