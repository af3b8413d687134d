from fractions import Fraction as F

from structured_rl.display.numbers import brief, counted, decimal, number, rounded, shortened
from structured_rl.exact.functions import log
from structured_rl.exact.infinity import INFINITY


def test_only_what_is_not_exact_is_marked():
    values = [3, F(169, 4), F(10**9, 3), log(2), 0.25, INFINITY]
    assert list(map(number, values)) == ["3", "169/4", "≈3.33333e+8", "≈0.693147", "≈0.25", "∞"]
    assert (rounded(F(2, 3), 3), decimal(F(2, 3), 3)) == ("≈0.667", "0.667")
    assert [decimal(value, 3) for value in (999.4, 999.6, F(12341, 10), 1e7)] == ["999", "1,000", "1,234", "1e+7"]


def test_counts_and_lists():
    assert (counted(1, "state"), counted(1200, "state")) == ("1 state", "1,200 states")
    assert (shortened("abc", 3), shortened("abcd", 3)) == ("a, b, c", "a, b, c, …")
    assert brief({0: [F(1, 2)] * 7}) == "{0: [1/2, 1/2, 1/2, 1/2, 1/2, 1/2, …]}"
