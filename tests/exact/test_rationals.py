from decimal import Context, Decimal
from fractions import Fraction as F
from itertools import product

import pytest

from structured_rl.errors import InputError, PastLimit
from structured_rl.exact import rationals


def test_reading_numbers():
    decimals = map("".join, product(["", "+", "-"], ["0", "12", "1.", ".5", "3.025"], ["", "e0", "e+2", "E-3", "e7"]))
    for text in [*decimals, "-2/6", "+7/1", "0/3", " 1/2 "]:
        assert rationals.rational(text) == F(text)
    assert rationals.rational("1" * 5000) == (10**5000 - 1) // 9
    assert [rationals.rational(text) for text in ("1e10000", "1e-10000")] == [10**10000, F(1, 10**10000)]
    for text, message in (
        ("1/0", "by zero"),
        ("-inf", "not a finite"),
        ("1/2/3", "not a number"),
        (True, "not a number"),
    ):
        with pytest.raises(InputError, match=message):
            rationals.rational(text)


def test_the_limits_on_a_number():
    assert rationals.rational("0" * 10**6) == 0
    for text in "0" * (10**6 + 1), "1e10001", "1e-10001", "1e20000":
        with pytest.raises(PastLimit):
            rationals.rational(text)


def test_writing_numbers():
    for text in "0", "1", "-1", "120", "-0.5", "0.05", "12.25", f"0.{'0' * 19}1", "1/3", "-22/7", f"1/{10**21}":
        assert rationals.plain_text(F(text)) == text
    short = [F(9999999), F(-9999999, 2), F(1, 99999)]
    assert list(map(rationals.short_text, short)) == list(map(str, short))
    long = [F(10**7), F(-(10**7) - 1, 3), F(1, 10**5), F(2, 3 * 10**5)]
    assert list(map(rationals.short_text, long)) == ["≈1.00000e+7", "≈-3.33333e+6", "≈0.00001", "≈0.00000666667"]


@pytest.mark.parametrize("digits", [1, 6, 40, 300])
def test_a_long_fraction_as_a_decimal(digits):
    context = Context(prec=digits)
    for top, bottom in product([1, -(3**900), 3**40], [7, 7**800, 7**30]):
        assert rationals.to_decimal(F(top, bottom), context) == context.divide(Decimal(top), Decimal(bottom))
