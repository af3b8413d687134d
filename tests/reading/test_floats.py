"""Which fraction a rounded number stands for."""

import math
import random
from fractions import Fraction as F

import numpy as np
import pytest

from structured_rl.reading.floats import are_singles, as_meant

SMALL = sorted({F(top, bottom) for bottom in range(1, 101) for top in range(1, bottom + 1)})


@pytest.mark.parametrize("digits", range(9, 19))
def test_every_small_fraction_comes_back_from_its_print(digits):
    assert [as_meant(f"{float(exact):.{digits}g}") for exact in SMALL] == SMALL


def test_every_small_fraction_comes_back_from_its_float():
    for kind in float, np.float32, lambda exact: float(np.float32(exact)), lambda exact: math.nextafter(exact, 9):
        assert [as_meant(kind(exact)) for exact in SMALL] == SMALL
    smaller = [exact for exact in SMALL if exact.denominator <= 26]  # The single 26/27 is spelt 0.962963.
    assert [as_meant(str(np.float32(exact))) for exact in smaller] == smaller


@pytest.mark.parametrize(
    ("number", "meant"),
    [
        ("0.3333333", "1/3"),
        ("-33.3333333", "-100/3"),
        ("3.333333333E-3", "1/300"),
        ("0.33333333333333333333333", "1/3"),
        ("0.71428573", "5/7"),
        ("0.0952381", "2/21"),
        ("0.33333333300000001", "1/3"),
        (0.1 + 0.2, "3/10"),
        (1 - 0.99999, "1/100000"),
        (1 / 999983, "1/999983"),
        (math.nextafter(0.1234567891, 1), "0.1234567891"),
        (1 - np.float32(0.9), "1/10"),
        (float(1 - np.float32(0.9)), "1/10"),
        (float(np.float32(0.1234)), "0.1234"),
        (1 - 0.7 - 0.3, 0),
        (0.3 - 0.1 - 0.2, 0),
        (1 - np.float32(0.6) - np.float32(0.4), 0),
    ],
)
def test_what_a_program_rounded(number, meant):
    assert as_meant(number) == F(meant)


@pytest.mark.parametrize(
    "number",
    [
        "0.333333",
        np.float32(0.33333),
        np.float32(0.333333),
        "0.3333333334",
        "0.49999999999999999",
        1e-20,
        1e-16 / 3,
        math.pi * 1e-40,
        math.pi,
        1e300 / 3,
        1 / 1100009,
    ],
)
def test_what_stands_for_itself(number):
    assert as_meant(number) == F(str(number))


def test_a_small_gap_that_was_typed_stays():
    for tenths in range(1, 11):
        for places in range(1, 16):
            for gap in F(1, 10**places), F(-1, 10**places):
                assert as_meant(float(exact := F(tenths, 10) + gap)) == exact
    for bits in range(1, 50):
        assert as_meant(0.5 + 2**-bits) > F(1, 2) and as_meant(1 - 2**-bits) < 1 and as_meant(2**-bits) > 0


@pytest.mark.parametrize("digits", [7, 9, 12, 17])
def test_a_random_number_seldom_moves_and_then_only_within_rounding(digits):
    rng = random.Random(0)
    texts = [f"{rng.random():.{digits}f}" for _ in range(5000)]
    moves = [abs(as_meant(text) - F(text)) for text in texts]
    assert sum(map(bool, moves)) <= 10
    assert max(moves) <= {7: 1e-7, 9: 3e-8, 12: 1e-12, 17: 1e-15}[digits]


def test_singles():
    widened = float(np.float32(0.1))
    assert are_singles([np.float32(0.5)]) and are_singles([widened, 0.5, "1/3"]) and are_singles(["0.3333333"])
    assert not any(map(are_singles, [[], [0.333333], [widened, 1 / 3], [np.float64(0.5)], [np.float16(0.5)]]))


@pytest.mark.parametrize("digits", range(9, 18))
def test_a_fraction_above_1_comes_back_too(digits):
    """Spreadsheets and R print 15 digits, which leave 10/3 with an error of more than a double's."""
    fractions = [F(top, bottom) for bottom in (3, 7, 11, 23, 37) for top in range(bottom, 12 * bottom)]
    assert [as_meant(f"{float(exact):.{digits}g}") for exact in fractions] == fractions


@pytest.mark.parametrize("typed", ["0.1", "0.333333", "0.1234567", "0.500000001"])
def test_a_typed_decimal_comes_back_from_a_wide_print(typed):
    assert as_meant(f"{float(typed):.18e}") == F(typed)
