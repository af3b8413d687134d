"""The exact primitives on every small input, against Python's own numbers or a listing."""

import math
import operator
from decimal import Context, Decimal
from fractions import Fraction as F
from itertools import product

import mpmath
import pytest

from structured_rl.errors import InputError, PastLimit
from structured_rl.exact import functions, graphs, rationals
from structured_rl.exact.distributions import Distribution, Vector, bernoulli, mixture
from structured_rl.exact.enclosures import Enclosure, bits_for, interval, squeeze
from structured_rl.exact.infinity import INFINITY, spells_infinity
from tests.helpers.literal import encloses, real

ORDERS = operator.lt, operator.le, operator.gt, operator.ge
SMALL = sorted({F(top, bottom) for top in range(1, 10) for bottom in range(1, 10)})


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


def test_infinity_is_ordered_as_the_float():
    for order, other in product(ORDERS, [F(0), 10**400, 1.5, -math.inf, math.inf]):
        assert order(INFINITY, other) is order(math.inf, other)
    assert [order(INFINITY, INFINITY) for order in ORDERS] == [False, True, False, True]
    assert (float(INFINITY), str(INFINITY), INFINITY * 1, INFINITY * F(1, 9)) == (math.inf, "∞", INFINITY, INFINITY)
    assert list(map(spells_infinity, ["Inf", math.inf, INFINITY, "1", 10**5000])) == [True] * 3 + [False] * 2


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


def test_distributions():
    weights = [dict(enumerate(each)) for each in product([0, 1, 2, 6], repeat=3) if any(each)][::3]
    laws = [(Distribution(each), [F(each[y], sum(each.values())) for y in range(3)]) for each in weights]
    for (p, dense), (other, other_dense) in product(laws, laws):
        assert (p == other) == (dense == other_dense)
        assert p.l1_distance(other) == sum(abs(a - b) for a, b in zip(dense, other_dense))
        mixed = mixture([(F(1, 3), p), (F(2, 3), other)])
        assert [mixed[y] for y in range(3)] == [(a + 2 * b) / 3 for a, b in zip(dense, other_dense)]
    for p, dense in laws:
        assert p == {y: chance for y, chance in enumerate(dense) if chance}
        assert p @ Vector([F(1, 2), F(-3), F(5, 7)]) == dense[0] / 2 - 3 * dense[1] + F(5, 7) * dense[2]
        assert Distribution({F(y, 2): weight for y, weight in p.weights.items()}).mean() == dense[1] / 2 + dense[2]
    assert [bernoulli(mean).mean() for mean in (F(0), F(2, 7), F(1))] == [0, F(2, 7), 1]
    assert [Vector(map(F, each)).is_constant for each in ([1], [1] * 300, [1, 1, 2], [2, 1])] == [1, 1, 0, 0]


def test_every_graph_on_three_nodes():
    rows = [[y for y in range(3) if mask >> y & 1] for mask in range(8)]
    for graph in map(dict, map(enumerate, product(rows, repeat=3))):
        after = {x: {x, *graph[x], *(z for y in graph[x] for z in graph[y])} for x in graph}
        classes = {frozenset(y for y in after[x] if x in after[y]) for x in graph}
        assert {x: graphs.reachable(graph, x) for x in graph} == after
        assert sorted(graphs.components(graph), key=min) == sorted(classes, key=min)
        assert graphs.closed_components(graph) == sorted(
            (each for each in classes if after[min(each)] == each), key=min
        )
