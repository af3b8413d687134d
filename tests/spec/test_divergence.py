import mpmath
import pytest
import sympy

import structured_rl as srl
from structured_rl.spec.divergence import absolutely_continuous
from tests.helpers.literal import bernoulli_kl, encloses
from tests.helpers.worked_models import PHI, changed


def test_divergence():
    psi = changed((1, 1), ["1/3", "2/3"], "1/2")
    expected = lambda: bernoulli_kl("1/4", "1/3") + bernoulli_kl("1/8", "1/2")  # noqa: E731
    assert encloses(srl.divergence(PHI[1, 1], psi[1, 1]), expected)
    exact = (sympy.log(3) - 2 * sympy.log(2)) / 4 + 3 * (2 * sympy.log(3) - 3 * sympy.log(2)) / 4
    exact += 7 * sympy.log(7) / 8 - 2 * sympy.log(2)
    assert sympy.expand_log(srl.divergence_expression(PHI[1, 1], psi[1, 1]) - exact, force=True, factor=True).equals(0)
    assert srl.divergence(PHI[0, 0], psi[0, 0]) == srl.divergence_expression(PHI[0, 0], psi[0, 0]) == 0


@pytest.mark.parametrize(
    "psi", [changed((1, 1), [1, 0]), changed((1, 1), reward=1), changed((1, 1), reward={"1/8": 1})]
)
def test_losing_support(psi):
    assert srl.divergence(PHI[1, 1], psi[1, 1]) is srl.INFINITY
    assert srl.divergence_expression(PHI[1, 1], psi[1, 1]) == sympy.oo
    assert not absolutely_continuous(PHI, psi)
    verdict = srl.is_confusing(PHI, psi)
    assert (bool(verdict), verdict.failed, verdict.pair) == (False, "support", (1, 1))


def test_kl():
    assert encloses(srl.kl([1, 0], ["1/2", "1/2"]), lambda: mpmath.log(2))
    assert (srl.kl(["1/2", "1/2"], [1, 0]), srl.kl([0.1, 0.9], ["1/10", "9/10"])) == (srl.INFINITY, 0)
    assert absolutely_continuous(changed((1, 1), [1, 0]), PHI)
    with pytest.raises(srl.InputError, match="outcomes"):
        srl.kl([1], [1, 0])
