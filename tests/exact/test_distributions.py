from fractions import Fraction as F
from itertools import product

from structured_rl.exact.distributions import Distribution, Vector, bernoulli, mixture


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
