from fractions import Fraction as F

import mpmath
import pytest

import structured_rl as srl
from tests.helpers.literal import encloses, real


@pytest.mark.parametrize("rare", [F(1, 20_000_000), F(1, 10**12), F(1, 10**30)])
def test_a_steep_kinf_reaches_the_width(rare):
    """With slow mixing, closing the chain's one exit is cheap, and the rest of the gap must come from the reward."""
    stay, leave = [1 - rare, rare], [rare, 1 - rare]
    mdp = srl.MDP([[stay, stay], [leave]], [["5/8", "2/5"], ["1/5"]])
    gap, exit_cost = F(5, 8) - F(2, 5), (F(5, 8) - F(1, 5)) / 2

    def expected():
        """The exit keeps a share t of its probability, where both laws pay the same for one more unit of value."""
        e, r = real(rare), real(F(2, 5))

        def mean(t):
            return r + real(gap) - real(exit_cost) * (1 - t)

        def imbalance(t):
            return (mean(t) - r) / (mean(t) * (1 - mean(t))) * real(exit_cost) * t * (1 - e * t) / e - (1 - t)

        t = mpmath.findroot(imbalance, (0, 1000 * e), solver="anderson")
        kl = r * mpmath.log(r / mean(t)) + (1 - r) * mpmath.log((1 - r) / (1 - mean(t)))
        return real(gap) / (kl - e * mpmath.log(t) + (1 - e) * mpmath.log((1 - e) / (1 - e * t)))

    assert encloses(srl.bounds(mdp).K_unstructured, expected)
