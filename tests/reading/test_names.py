"""Names of states and actions."""

import pytest

from structured_rl.errors import InvalidModel
from structured_rl.reading.names import Names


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


def test_lists_and_tuples_give_the_same_names():
    assert {Names(["a"], [["b"]]), Names(("a",), (("b",),))} == {Names(("a",), [("b",)])}
