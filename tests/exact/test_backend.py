from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from structured_rl.exact.backend import exact_sum, gcd, to_flint, to_fraction


@given(st.fractions())
def test_a_fraction_comes_back_from_flint_as_a_plain_fraction(value):
    back = to_fraction(to_flint(value))
    assert back == value
    assert (type(back), type(back.numerator), type(back.denominator)) == (Fraction, int, int)


def test_a_fraction_of_numpy_integers_does_not_overflow():
    value = to_flint(Fraction(np.int64(2**62), np.int64(3)))
    assert to_fraction(value * value) == Fraction(2**124, 9)


@given(st.lists(st.fractions(), max_size=40))
def test_a_sum_in_pairs_is_the_plain_sum(terms):
    assert exact_sum(terms) == sum(terms)


def test_the_gcd_of_short_and_of_long_numbers():
    for factor in 1, 7**5000:
        assert gcd([12 * factor, 0, 18 * factor]) == 6 * factor
