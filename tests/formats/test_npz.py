"""Arrays in .npz archives."""

import io
import zipfile
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

import structured_rl as srl
from structured_rl import MDP, load
from structured_rl.formats import npz
from structured_rl.reading.names import Names
from tests.helpers.small_sources import P, R

INPUTS = Path(__file__).parent / "inputs"
STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"P": P}, "no rewards"),
        ({"P": P, "T": P, "R": R}, "both P and T"),
        ({"P": P[:2, :1], "R": R}, r"shape \(2, 1, 3\)"),
        ({"P": P, "R": R[:2]}, r"rewards have the shape \(2, 2\)"),
        ({"P": P, "R": R * np.nan}, r"reward of \(state 0, action 0\): 'nan'"),
        ({"P": P, "R": R.T}, "--reward-layout AS"),
        ({"P": P, "R": R * 0 - np.inf}, "state 0 has no action"),
        ({"P": P, "R": R * 0 + np.inf}, "'inf' is not a finite number"),
        ({"P": P, "R": np.broadcast_to([0, -np.inf, 0], P.shape)}, "'-inf' is not a finite number"),
        (dict(np.load(INPUTS / "zero-rows.npz")), "sum to 0.*give it the reward -inf"),
        ({"Q": P[0], "R": R[0], "s_indices": [0, 0], "a_indices": [1, 1]}, r"\(state 0, action 1\) twice"),
        ({"Q": P[0], "R": R[0], "s_indices": [0, 3], "a_indices": [0, 0]}, "state 3 is not one of"),
        ({"Q": P[0], "R": R[0], "s_indices": [0, 1]}, "equally many"),
        ({"P": P * 1j, "R": R}, "real numbers"),
        ({"P": P, "R": R, "format": 3}, "later release"),
        ({"P": P, "R": R, "action_counts": [1, 2, 2]}, "numbers of actions"),
        ({"P": np.zeros((10**12, 0, 10**3)), "R": R}, "shape"),
    ],
)
def test_a_bad_archive_gets_its_cause(arrays, message, tmp_path):
    np.savez(tmp_path / "m.npz", **arrays)
    with pytest.raises(srl.InputError, match=f"m.npz: .*{message}"):
        srl.load(tmp_path / "m.npz")


def test_nothing_is_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.savez(tmp_path / "m.npz", P=np.array([Trap()]), R=R)
    with pytest.raises(srl.InputError, match="pickled"):
        srl.load(tmp_path / "m.npz")
    assert not (tmp_path / "ran").exists()


def test_damaged_and_oversized_archives(monkeypatch):
    np.savez_compressed(sound := io.BytesIO(), P=P, R=R)
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**15,)}
    )
    with zipfile.ZipFile(boastful := io.BytesIO(), "w") as archive:
        archive.writestr("P.npy", header.getvalue())
        archive.writestr("R.npy", header.getvalue())
    for data in b"", sound.getvalue()[:200], boastful.getvalue():
        with pytest.raises(srl.InputError, match="not a sound"):
            npz.from_npz(data)
    monkeypatch.setattr(npz, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(srl.InputError, match="unpacks to more"):
        npz.from_npz(sound.getvalue())


def test_the_stored_sample_of_version_1_opens_whole():
    mdp, _ = srl.load(STORED / "version-1.npz")
    assert mdp == srl.MDP([[["1/3", "2/3"], [0, 1]], [[1, 0]]], [["1/4", {"1/2": 1}], [1]])
    assert (mdp.names.states, mdp.names.actions) == (("a", "é"), (("x", "y"), ("z",)))


def test_long_decimals_in_format_1_stay_as_they_were():
    third = F("0.3333333333333333")
    saved = MDP([[[third, 1 - third], ["1/4", "3/4"]], [[1, 0]]], [[F("0.30000000000000004"), "3/10"], [third]])
    assert load(STORED / "long-decimals.npz")[0] == saved


@pytest.mark.filterwarnings("ignore::structured_rl.RowsChanged")
def test_the_stored_sample_of_version_2_opens_whole():
    mdp, _ = load(STORED / "version-2.npz")
    assert mdp == MDP([[["1/3", "2/3"], [0, 1]], [[1, 0]]], [["1/7", {"1/2": 1}], [1]])
    assert mdp.names == Names(("a", "é"), (("x", "y"), ("z",)))
