from fractions import Fraction as F

import pytest

from structured_rl.display.numbers import brief
from structured_rl.errors import InvalidModel
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import MeanOnly


def test_a_display_is_cut_after_6_entries_or_80_characters():
    assert brief(range(6)) == "[0, 1, 2, 3, 4, 5]"
    assert brief(dict.fromkeys(range(7), F(1, 2))) == "{0: 1/2, 1: 1/2, 2: 1/2, 3: 1/2, 4: 1/2, 5: 1/2, …}"
    assert brief([10**77, 10]) == f"[{10**77}, 10]"
    assert brief([10**77, 100]) == f"[{10**77}, …]"
    assert brief([10**99, 1]) == f"[{10**99}, …]"


@pytest.mark.parametrize("mean", [F(-1, 9), F(0), F(1, 2), F(1), F(10, 9)], ids=str)
def test_scaling_is_advised_only_outside_0_and_1(mean):
    assert ("scale the rewards" in MeanOnly(mean, "the law is continuous").reason) == (mean in (F(-1, 9), F(10, 9)))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("ab", "list of"),
        (["a", 1], "list of"),
        ([""], "empty"),
        (["a\n"], "control"),
        ([*"aba"], "2 "),
        ([*"aaa"], "3 "),
    ],
)
def test_bad_names(labels, message):
    for names in {"states": labels}, {"actions": [labels]}:
        with pytest.raises(InvalidModel, match=message):
            Names(**names)
