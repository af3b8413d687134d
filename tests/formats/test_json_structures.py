import json

import pytest

import structured_rl as srl
from structured_rl.formats.examples.catalogue import CATALOGUE

MODEL = {"transitions": [[["1/3", "2/3"]], [["2/3", "1/3"]]], "rewards": [[0], [0]]}
FIRST, SECOND = {"state": 0, "action": 0}, {"state": 1, "action": 0, "next_states": [1, 0]}


def read(structure, folder):
    (path := folder / "model.json").write_text(json.dumps(MODEL | {"structure": structure}))
    return srl.load(path)[1]


@pytest.mark.parametrize("name", [name for name in CATALOGUE if srl.load(name)[1]])
def test_each_kind_is_read_as_it_was_saved(name, tmp_path):
    srl.save(path := tmp_path / "model.json", *srl.load(name))
    assert srl.load(path) == srl.load(name)


def test_typed_ties_and_mixtures(tmp_path):
    assert read({"kind": "tied", "classes": [[FIRST, SECOND]]}, tmp_path) == srl.Tied([{(0, 0): None, (1, 0): [1, 0]}])
    mixture = read({"kind": "linear-mixture", "bases": [[[[0.1, 0]], [{"1": "1/3"}]]]}, tmp_path)
    assert mixture == srl.LinearMixture([[[{0: "1/10"}], [[0, "1/3"]]]])


@pytest.mark.parametrize(
    ("structure", "cause"),
    [
        ({"kind": "tied", "classes": [[FIRST, FIRST]]}, "class 0: a pair is listed twice"),
        ({"kind": "tied", "classes": [[FIRST | {"next_state": [0]}]]}, "did you mean 'next_states'"),
        ({"kind": "tied", "classes": [[FIRST | {"next_states": [2]}]]}, "not in the model"),
        ({"kind": "tied", "classes": [], "applies_to": "all"}, "rewards, transitions or both"),
        ({"kind": "linear-mixture", "bases": [[[[1]]]]}, "basis 0 must have one entry"),
    ],
)
def test_a_bad_structure_is_refused_as_it_is_read(structure, cause, tmp_path):
    with pytest.raises(srl.InputError, match=cause):
        read(structure, tmp_path)
