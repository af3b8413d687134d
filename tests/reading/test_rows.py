"""The one rule for rows of probabilities."""

import math
import warnings
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from structured_rl import MDP, InputError, load, solve
from structured_rl.errors import PastLimit
from structured_rl.exact.rationals import plain_text, rational
from structured_rl.reading.rows import Repairs, RowsChanged

pytestmark = pytest.mark.filterwarnings("ignore::structured_rl.reading.rows.RowsChanged")


def read(row, normalize=False):
    weights = Repairs(normalize).weights(list(row), "")
    return [F(weight, sum(weights)) for weight in weights]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ([0.1, "0.2", "7/10"], ["1/10", "1/5", "7/10"]),
        ([1 / 3, 2 / 3], ["1/3", "2/3"]),
        ([1 / 3, 1 - 1 / 3], ["1/3", "2/3"]),
        (["0.333333333333333", "0.666666666666667"], ["1/3", "2/3"]),
        ([0.1234567, 0.8765432999999999], ["0.1234567", "0.8765433"]),
        (np.full(3, 1 / 3, dtype=np.float32), ["1/3"] * 3),
        (np.array([1 / 3, 1 - np.float32(1 / 3)], dtype=np.float32), ["1/3", "2/3"]),
        (np.array([0.1, 0.2, 0.7], dtype=np.float32).tolist(), ["1/10", "1/5", "7/10"]),
        (np.array([0.6, 0.4, 1 - np.float32(0.6) - np.float32(0.4)], dtype=np.float32), ["3/5", "2/5", 0]),
        (["0.33333334"] * 3, ["1/3"] * 3),
        ([0.33333333333333337, 0.3333333333333333, 0.33333333333333337], ["1/3"] * 3),
        ([0.999, 0.0005, 0.000500000000000056], ["999/1000", "1/2000", "1/2000"]),
        (["0.333333333333333"] * 3, ["1/3"] * 3),
        (["0.3333333333"] * 3, ["1/3"] * 3),
        (["0.333333333"] * 3, ["1/3"] * 3),
        (["0.3333333333", "0.6666666667"], ["1/3", "2/3"]),
        (["0.9", "0.100000024"], ["9/10", "1/10"]),
        (["0.7", "0.3", "2.9802322e-08"], ["7/10", "3/10", 0]),
        ([0.7 + 0.3, 1 - 0.7 - 0.3], [1, 0]),
        ([0.7 + 0.2 + 0.1, 1 - (0.7 + 0.2 + 0.1)], [1, 0]),
        (["1", "5.551115123e-17"], [1, 0]),
        (["1/2", 1 / 6, 1 / 3, 0], ["1/2", "1/6", "1/3", 0]),
        ([0.9, 0.1, 1 - 0.9 - 0.1], ["9/10", "1/10", 0]),
        ([0.7, 0.3, 1 - 0.7 - 0.3], ["7/10", "3/10", 0]),
        (np.float32([0.9, 0.1, 1 - np.float32(0.9) - np.float32(0.1)]), ["9/10", "1/10", 0]),
        ([1.0, 1e-300], [F(10**300, 10**300 + 1), F(1, 10**300 + 1)]),
        (np.array([0.1, 0.9], dtype=np.float32), ["1/10", "9/10"]),
        ([sympy.Rational(1, 3), sympy.Rational(2, 3), sympy.Integer(0)], ["1/3", "2/3", 0]),
        ([sympy.Float("0.1"), sympy.Float("0.9")], ["1/10", "9/10"]),
    ],
)
def test_rows(row, expected):
    assert read(row) == list(map(F, expected))


@pytest.mark.parametrize(
    "chance",
    [
        "0.333",
        "0.333333",
        "0.5000001",
        "0.100000001",
        "0.500000001",
        "0.500000000000001",
        "0.5000000000000000001",
        "0.49999999999999999",
    ],
)
def test_what_a_person_typed_is_kept(chance):
    row = [chance, str(1 - Decimal(chance))]
    assert MDP([[row]] * 2, [[chance]] * 2) == MDP([[[F(chance), 1 - F(chance)]]] * 2, [[F(chance)]] * 2)


@pytest.mark.parametrize(
    "row", [[0.7, 0.3, 1e-17], [0.7, 0.3, math.exp(-37)], [1 - 2**-25, 2**-25], [1 - 2**-49, 2**-49], [1.0, 1e-20, 0]]
)
def test_a_tiny_probability_that_is_no_residue_stays(row):
    assert [chance > 0 for chance in read(row)] == [chance > 0 for chance in row]


def test_a_residue_opens_no_way_into_a_trap():
    mdp = MDP([[[0.7, 0.3, 1 - 0.7 - 0.3]]] * 2 + [[[0, 0, 1]]], [[1], [1], [1 - 0.9 - 0.1]])
    assert solve(mdp).gain == (1, 1, 0)


def test_a_small_real_difference_is_not_rounded_away():
    first, second, _ = read([1 / 3 + 1e-11, 1 / 3 - 1e-11, 1 / 3])
    assert F(199, 10**13) < first - second < F(201, 10**13)


def test_fractions_of_numpy_integers_do_not_overflow():
    primes = [1000003, 1000033, 1000037, 1000039]
    row = [F(np.int64(1), np.int64(prime)) for prime in primes]
    assert read([*row, 1 - sum(F(1, prime) for prime in primes)])[:4] == [F(1, prime) for prime in primes]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([0.333] * 3, "sum to 0.999, not 1; --normalize"),
        ([0.333333] * 3, "sum to 0.999999, not 1"),
        ([F(1, 2), F(1, 2), F(1, 10**30)], r"sum to 1 \+ 1e-30"),
        (["1/2", "1/2", "1/" + "9" * 30], "sum to 1 "),
        ([1.5, -0.5, 0], "-1/2 is negative"),
        ([1, F(-1, 10**20), F(1, 10**20)], "is negative"),
        ([0, 0, 0], "sum to 0.*give it the reward -inf"),
        ([0.3333332123456789] * 3, "not 1"),
        ([None, 0, 1], "not a number"),
        ([float("nan"), 1, 0], "not a finite number"),
        ([True, 0, 0], "not a number"),
        (["1_0", 0, 0], "not a number"),
    ],
)
def test_refused_with_the_pair(row, cause):
    with pytest.raises(InputError, match=rf"\(state 2, action 0\).*{cause}"):
        MDP([[[1, 0, 0]], [[1, 0, 0]], [row]], [[0]] * 3)


@given(st.lists(st.floats(0, 1) | st.sampled_from([0.0, 1e-20, 1 / 3]), min_size=1, max_size=30).filter(any))
def test_normalised_doubles_keep_their_support_and_barely_move(masses):
    row = [mass / sum(masses) for mass in masses]
    exact = read(row)
    assert sum(exact) == 1
    assert [chance > 0 for chance in exact] == [chance > 0 for chance in row]
    assert all(abs(new - F(old)) < 1e-14 for new, old in zip(exact, row))
    assert read(row[::-1]) == exact[::-1]


def test_a_softmax_in_single_precision_barely_moves():
    masses = np.exp(3 * np.random.default_rng(0).standard_normal((20, 500), dtype=np.float32))
    for row in masses / masses.cumsum(axis=1)[:, -1:]:
        for given_as in row, row.tolist():
            assert np.allclose(np.array(read(given_as), dtype=float), row, rtol=1e-5, atol=0)


def test_rewards_that_are_no_simple_fraction_stay_and_those_that_are_get_a_note():
    rewards = [math.pi / 4, 1e-20 / 3, 1e14 / 3, 0.1 + 0.2, {0.1 + 0.2: 0.5, 0.3: 0.5}, 100 / 3]
    with pytest.warns(RowsChanged, match="3 numbers moved to the simple fraction"):
        mdp = MDP([[[1]] * 6], [rewards])
    assert mdp.mean_rewards[0] == (*(F(str(reward)) for reward in rewards[:3]), F(3, 10), F(3, 10), F(100, 3))


def test_an_exact_row_reports_nothing():
    with warnings.catch_warnings(action="error"):
        assert MDP([[[0.1, 0.9]], [[1.0, 0.0]]], [[0.3], [1]]).mean_rewards == ((F(3, 10),), (1,))


def test_normalize_on_request():
    with pytest.warns(RowsChanged, match="as asked"):
        mdp, _ = load(([[[0.333] * 3], [[2, 1, 1]], [[1, 0, 0]]], [0, 0, 0]), normalize=True)
    assert mdp.transitions[:2] == (((F(1, 3),) * 3,), ((F(1, 2), F(1, 4), F(1, 4)),))


def test_a_huge_common_denominator_is_refused():
    with pytest.raises(PastLimit, match="common denominator"):
        read([F(1, n) for n in range(10**9, 10**9 + 50_000)])


@given(st.fractions() | st.decimals(allow_nan=False, allow_infinity=False, places=8).map(F))
def test_plain_text_is_exact(value):
    assert F(plain_text(value)) == value == rational(plain_text(value))


@given(st.from_regex(r"[-+]?([0-9]{1,9}\.?[0-9]{0,9}|\.[0-9]{1,9})([eE][-+]?[0-9]{1,3})?", fullmatch=True))
def test_decimals_mean_what_python_says(text):
    assert rational(text) == F(text)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_row_of_decimals_may_miss_1_by_1e_9(sign):
    def row(miss):
        return ["0.2503", f"0.{7497 * 10**16 + sign * int(miss * 10**20)}"]

    for miss in F(1, 10**9), F(1, 10**12):
        assert read(row(miss))[0] == F("0.2503") / (1 + sign * miss)
    with pytest.raises(InputError, match=r"sum to (1.00000000101|0.99999999899), not 1"):
        read(row(F(101, 10**11)))


def test_a_row_of_fractions_may_not_miss_1():
    for total, shown in (1 + F(1, 10**20), r"1 \+ 1e-20"), (1 - F(1, 3 * 10**9), "1 − 3.33e-10"), (F(4, 3), "4/3"):
        with pytest.raises(InputError, match=f"sum to {shown}, not 1"):
            read([F(1, 2), total - F(1, 2)])
    assert read([1, 3], normalize=True) == [F(1, 4), F(3, 4)]


def test_only_a_residue_may_be_negative():
    assert read(["-1e-15", "0.5", "0.5"]) == [0, F(1, 2), F(1, 2)]
    for row in ["-1.01e-15", "1.0"], [F(-1, 10**20), 1 + F(1, 10**20)], [-1, 2]:
        with pytest.raises(InputError, match="is negative"):
            read(row, normalize=True)


def test_the_report_counts_the_rows_and_names_the_largest_change():
    for rows, count in ([[1, 3]], "1 row of"), ([[F(1, 2), F(1, 3)], [1, 3], [1, 1]], "3 rows of"):
        repairs = Repairs(normalize=True)
        for row in rows:
            repairs.weights(row, f"row {row[1]}")
        with pytest.warns(RowsChanged, match=f"^{count} .* the largest change is 2.2, in row 3$"):
            repairs.report()


def test_the_digits_of_a_common_denominator():
    """A digit counts as 10/3 bits."""
    most = F(1, 2**333_332)
    assert read([most, 1 - most])[0] == most
    for row in [most / 2, 1 - most / 2], [most, F(1, 3)], [F(1, 2**166_666)] + [F(0)] * 1999:
        with pytest.raises(PastLimit, match=f"more than {'50' if len(row) > 2 else '100'},000 digits"):
            read(row)


@pytest.mark.parametrize(("kind", "residue"), [(float, 2**-53), (float, -(2**-54)), (np.float32, 2**-24)])
def test_a_residue_is_0_also_beside_numbers_that_are_not_simple(kind, residue):
    assert read(map(kind, [1 / math.e, 1 - 1 / math.e - residue, residue]))[2] == 0


def test_tiny_masses_to_be_normalised_are_no_residues():
    assert float(read([2**-55, 3 * 2**-55], normalize=True)[0]) == pytest.approx(1 / 4)


@pytest.mark.parametrize("last", ["0.7000000001", "0.6999999999", "0.699999999", 0.7000000001])
def test_a_row_whose_last_digit_is_off_becomes_its_simple_fractions(last):
    with pytest.warns(RowsChanged):
        mdp = MDP([[["0.1", "0.2", last]]] * 3, [[0]] * 3)
    assert mdp.transitions[0][0] == (F(1, 10), F(1, 5), F(7, 10))
