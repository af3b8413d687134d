"""Expected values from first principles. Nothing here calls the code under test, beyond reading a model's tables."""

from fractions import Fraction
from itertools import product

import mpmath
from flint import fmpq, fmpq_mat

TINY = fmpq(1, 10**60)


def gain_and_bias(mdp, policy):
    """The first two terms of the discounted value g/ε + h + O(ε). Small models have small denominators."""

    def exact(value):
        return fmpq(value.numerator, value.denominator)

    def simplest(value):
        return Fraction(int(value.p), int(value.q)).limit_denominator(10**20)

    rows = [
        [int(x == y) - (1 - TINY) * exact(p) for y, p in enumerate(mdp.transitions[x][a])] for x, a in enumerate(policy)
    ]
    values = fmpq_mat(rows).solve(fmpq_mat([[exact(mdp.mean_rewards[x][a])] for x, a in enumerate(policy)])).entries()
    gain = tuple(simplest(value * TINY) for value in values)
    return gain, tuple(simplest(value - exact(g) / TINY) for value, g in zip(values, gain))


def policies(mdp):
    return list(product(*map(range, mdp.shape)))


def reaches(mdp, allowed, start):
    seen = {start}
    for _ in mdp.shape:
        seen |= {y for x in seen for a in allowed[x] for y, p in enumerate(mdp.transitions[x][a]) if p}
    return seen


def real(value):
    value = Fraction(value)
    return mpmath.mpf(value.numerator) / value.denominator


def bernoulli_kl(p, q):
    return sum(real(a) * mpmath.log(real(a) / real(b)) for a, b in ((p, q), (1 - Fraction(p), 1 - Fraction(q))) if a)


def encloses(bound, expected, width=1e-20, slack=0):
    """`expected` is a function, so that it is evaluated with 120 digits."""
    with mpmath.workdps(120):
        lower, upper, value = real(bound.lower), real(bound.upper), expected()
        margin = abs(value) * (slack + mpmath.mpf(10) ** -110)
        return lower - margin <= value <= upper + margin and upper - lower <= width * abs(value)
