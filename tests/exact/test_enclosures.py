import math
import operator
import pickle
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest

from structured_rl.errors import InputError, Undecided
from structured_rl.exact import functions
from structured_rl.exact.enclosures import Enclosure, bits_for, extended_total, floor, interval, squeeze, total
from structured_rl.exact.functions import log, maximum, minimum, positive_part, power, round_down, round_up
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import rational
from tests.helpers.literal import encloses

ROOT_2 = power(F(2), F(1, 2))


def test_logarithm_next_to_one():
    assert encloses(log(1 + F(1, 2**50)), lambda: mpmath.log(1 + mpmath.mpf(2) ** -50))
    assert 0 < log(1 + F(1, 10**3000)) < F(1, 10**3000)


def test_any_width_on_request():
    assert encloses(log(3).refine("1e-100"), lambda: mpmath.log(3), 1e-100)
    assert encloses(
        ((ROOT_2 - 1) ** 2 / log(5) + 3) * F(1, 7), lambda: ((mpmath.sqrt(2) - 1) ** 2 / mpmath.log(5) + 3) / 7
    )
    assert encloses(2 - 1 / -ROOT_2, lambda: 2 + 1 / mpmath.sqrt(2))


@pytest.mark.parametrize("width", [0, 1, -1, "wide"])
def test_bad_width(width):
    with pytest.raises(InputError):
        log(3).refine(width)


def test_rational_results_are_exact():
    results = [log(1), power(F(1, 16), F(1, 2)), power(F(8, 27), F(2, 3)), power(F(0), F(1, 3)), ROOT_2 * 0]
    assert results == [0, F(1, 4), F(4, 9), 0, 0]
    assert all(type(result) is F for result in results)
    assert isinstance(power(F(4, 3), F(1, 2)), Enclosure)
    assert isinstance(power(F(2), F(1, 10**9)), Enclosure)


def test_comparison_refines_and_never_guesses():
    lower, upper = interval(ROOT_2, F(1, 10**500))
    assert lower**2 < 2 < upper**2
    assert lower < ROOT_2 < upper
    assert not (lower >= ROOT_2 or upper <= ROOT_2)
    with pytest.raises(Undecided):
        _ = log(2) + log(3) < log(6)
    with pytest.raises(Undecided):
        _ = (log(2) + log(3) - log(6)).lower


def test_infinity():
    assert (INFINITY * 0, F(0) * INFINITY, 1 / INFINITY) == (0, 0, 0)
    assert {INFINITY * 2, ROOT_2 * INFINITY, ROOT_2 + INFINITY, F(1) + INFINITY} == {INFINITY}
    assert F(10**400) < INFINITY <= INFINITY
    assert ROOT_2 < INFINITY
    assert extended_total([F(1), INFINITY]) is INFINITY
    assert extended_total([F(1), F(2)]) == 3


def test_rounding():
    assert [floor(ROOT_2 * 1000), floor(-ROOT_2), floor(F(-1, 2))] == [1414, -2, -1]
    assert [round_down(ROOT_2, 4), round_up(ROOT_2, 4)] == [F(11, 8), F(3, 2)]
    assert [round_down(F(255, 256), 2), round_up(F(255, 256), 2), round_down(F(3, 4), 2)] == [F(3, 4), 1, F(3, 4)]


def test_extremes_of_equal_irrationals():
    twin = power(F(8), F(1, 2)) / 2
    assert encloses(minimum(ROOT_2, twin), lambda: mpmath.sqrt(2))
    assert encloses(maximum([ROOT_2, F(1), twin]), lambda: mpmath.sqrt(2))
    assert (maximum([ROOT_2, F(2)]), minimum(F(1), ROOT_2), positive_part(1 - ROOT_2)) == (2, 1, 0)


def test_long_sums_and_pickling():
    assert encloses(pickle.loads(pickle.dumps(total([log(2)] * 5000))), lambda: 5000 * mpmath.log(2))


def test_arithmetic_with_floats_gives_floats():
    results = [ROOT_2 * math.log(100), 0.5 + ROOT_2, 1.0 - ROOT_2, ROOT_2 / 2.0, 2.0 / ROOT_2, ROOT_2**0.5, 2.0**ROOT_2]
    root = math.sqrt(2)
    assert results == [root * math.log(100), 0.5 + root, 1 - root, root / 2, 2 / root, root**0.5, 2**root]
    assert {type(result) for result in results} == {float}
    assert np.float64(3) * ROOT_2 == ROOT_2 * np.float64(3) == 3 * root


def test_arithmetic_with_arrays_gives_arrays_of_floats():
    steps, root = np.array([1, 2, 4]), math.sqrt(2)
    for result in ROOT_2 * steps, steps * ROOT_2, ROOT_2 / (1 / steps), np.array([ROOT_2, 2 * ROOT_2, 4 * ROOT_2]):
        assert result.dtype == float
        assert result.tolist() == [root, 2 * root, 4 * root]
    assert np.log(ROOT_2) == np.log(root)
    assert np.isclose(ROOT_2, root)


def test_integers_of_numpy_stay_exact():
    assert encloses(np.int64(3) * ROOT_2 + np.int8(1), lambda: 3 * mpmath.sqrt(2) + 1)
    assert ROOT_2 * np.int64(0) == 0


def test_a_comparison_with_floats_is_exact():
    """The double nearest to √2 prints as 1.4142135623730951, which is above it."""
    root = math.sqrt(2)
    assert root > ROOT_2
    assert -math.inf < ROOT_2 < math.inf
    assert (np.array([[1, root], [np.inf, 1.414]]) > ROOT_2).tolist() == [[False, True], [True, False]]


def test_a_float_cannot_reenter_exact_arithmetic():
    for exact in lambda: total([F(1), ROOT_2 * 0.5]), lambda: log(ROOT_2 * 0.5) < 0, lambda: floor(ROOT_2 * 0.5):
        with pytest.raises(TypeError, match="has entered an exact computation"):
            exact()
    with pytest.raises(InputError, match="not a number"):
        rational(ROOT_2)


def test_formatting_and_rounding():
    assert f"{ROOT_2:.3f} {1000 * ROOT_2:>9,.1f} {ROOT_2:.2e} {ROOT_2:g}" == "1.414   1,414.2 1.41e+00 1.41421"
    assert f"{ROOT_2} {ROOT_2:.30f}" == "≈1.41421356237310 1.414213562373095048801688724210"
    assert (round(ROOT_2), round(-ROOT_2, 3), round(1000 * ROOT_2, -2)) == (1, -1.414, 1400)
    assert (math.floor(-ROOT_2), math.ceil(ROOT_2), int(-ROOT_2), int(ROOT_2)) == (-2, 2, -1, 1)
    assert round(F(1, 2) + ROOT_2 / 10**40) == 1
    assert encloses(abs(-ROOT_2) ** F(1, 3), lambda: mpmath.root(2, 6))


def test_a_format_refines_to_as_many_digits_as_it_shows():
    with mpmath.workdps(80):
        expected = mpmath.nstr(mpmath.sqrt(2), 61, strip_zeros=False)
    assert f"{ROOT_2:.60f}" == expected


ORDERS = operator.lt, operator.le, operator.gt, operator.ge

SMALL = sorted({F(top, bottom) for top in range(1, 10) for bottom in range(1, 10)})


def test_the_bits_for_a_width_suffice_and_waste_at_most_one():
    for width in [each / 100 for each in SMALL]:
        assert width / 4 < F(1, 2 ** bits_for(width)) <= width


def test_a_width_is_met_at_every_precision():
    """The bracket is as wide as the precision allows, so no spare accuracy hides a miss."""
    third = squeeze(lambda bits: (F(1, 3) - F(1, 2**bits), F(1, 3) + F(1, 2**bits)))
    for bits in [*range(120, 130), 300]:
        lower, upper = interval(third, F(1, 2**bits))
        assert lower < F(1, 3) < upper <= lower * (1 + F(1, 2**bits))


def test_an_enclosure_is_ordered_on_both_sides_and_against_itself():
    root = functions.power(F(2), F(1, 2))
    for order in ORDERS:
        assert order(root, root) == order(1, 1)
        assert order(functions.log(2) ** 0, 1) == order(1, 1)
        for other in 1, 2, F(7, 5), F(3, 2), 1.4, 1.5, math.inf, -math.inf, functions.log(4), functions.log(5):
            assert order(root, other) == order(math.sqrt(2), float(other))
    assert (int(root / 2), int(-root / 2), round(root * 2), round(root / 4)) == (0, 0, 3, 0)
    assert encloses(+(root**3), lambda: mpmath.sqrt(8))
