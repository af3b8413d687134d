from fractions import Fraction as F

import structured_rl as srl
from structured_rl.exact.distributions import bernoulli
from structured_rl.spec.kernel import Kernel
from tests.helpers.worked_models import (
    MODEL,
)


def test_value():
    kernel = Kernel(MODEL[1, 0].p, bernoulli(F(1, 3)))
    assert kernel.value(srl.solve(srl.load("two-cluster:2")[0]).bias) == F(1, 3) + F(1, 4) * F(4, 9)
