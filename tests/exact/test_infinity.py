import math
import operator
from fractions import Fraction as F
from itertools import product

from structured_rl.exact.infinity import INFINITY, spells_infinity

ORDERS = operator.lt, operator.le, operator.gt, operator.ge


def test_infinity_is_ordered_as_the_float():
    for order, other in product(ORDERS, [F(0), 10**400, 1.5, -math.inf, math.inf]):
        assert order(INFINITY, other) is order(math.inf, other)
    assert [order(INFINITY, INFINITY) for order in ORDERS] == [False, True, False, True]
    assert (float(INFINITY), str(INFINITY), INFINITY * 1, INFINITY * F(1, 9)) == (math.inf, "∞", INFINITY, INFINITY)
    assert list(map(spells_infinity, ["Inf", math.inf, INFINITY, "1", 10**5000])) == [True] * 3 + [False] * 2
