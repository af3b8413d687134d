from fractions import Fraction as F
from itertools import product

import mpmath
import pytest

from structured_rl.exact import functions
from structured_rl.exact.enclosures import Enclosure
from tests.helpers.literal import encloses, real

SMALL = sorted({F(top, bottom) for top in range(1, 10) for bottom in range(1, 10)})


def test_a_power_is_rational_exactly_when_it_has_an_integer_root():
    for base, degree in product(range(70), range(1, 8)):
        root = next((n for n in range(base + 1) if n**degree == base), None)
        value = functions.power(F(base), F(1, degree))
        assert isinstance(value, Enclosure) if root is None else value == root and isinstance(value, F)
    assert functions.power(F(1000, 343), F(2, 3)) == F(100, 49)


def test_a_product_of_powers():
    assert functions.product_of_powers((F(2), F(1, 2)), (F(8), F(3, 2))) == 32
    for s, t in (F(2, 3), F(3, 5)), (F(101, 100), F(2, 3)):
        value = functions.product_of_powers((F(3), s), (F(5, 2), t))
        assert encloses(value, lambda s=s, t=t: 3 ** real(s) * real(F(5, 2)) ** real(t))


def test_logarithms():
    assert functions.log(F(1)) == functions.log_sum([(0, F(2)), (F(3), 1)]) == 0
    terms = [(F(1, 2), 3), (-2, F(1, 5)), (1, 2), (0, 7), (-1, 11)]
    assert encloses(functions.log_sum(terms), lambda: mpmath.log(mpmath.sqrt(3) * 50 / 11))
    assert encloses(functions.log(F(1, 2)), lambda: -mpmath.log(2))


def test_extremes():
    root = functions.power(F(2), F(1, 2))
    assert [functions.positive_part(F(n, 2)) for n in (-1, 0, 1)] == [0, 0, F(1, 2)]
    assert [functions.minimum(F(n), F(1)) for n in range(3)] == [0, 1, 1]
    assert (functions.maximum([]), functions.maximum([F(1), F(3), F(2)])) == (0, 3)
    assert encloses(functions.maximum([root, 2 * root, root / 2]), lambda: mpmath.sqrt(8))
    assert encloses(functions.minimum(2 * root, root), lambda: mpmath.sqrt(2))


@pytest.mark.parametrize("bits", [1, 2, 4])
def test_rounding_gives_the_nearest_number_of_so_many_bits(bits):
    grid = [sign * m * F(2) ** e for sign in (1, -1) for m in range(2**bits) for e in range(-8, 5)]
    for value in [F(0), *SMALL[::3], *(-each for each in SMALL[1::3])]:
        assert functions.round_down(value, bits) == max(each for each in grid if each <= value)
        assert functions.round_up(value, bits) == min(each for each in grid if each >= value)
