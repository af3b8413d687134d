import pytest

import structured_rl as srl
from tests.helpers.worked_models import CHOICE


@pytest.mark.parametrize("policy", [[0], [0, 0, 0], [0, 1], [-1, 0], [[1], 0], [[1, 0, 0], 0], ["01", 0], [0.0, 0]])
def test_bad_policies(policy):
    with pytest.raises(srl.InputError, match="choice"):
        srl.evaluate(CHOICE, policy)


def test_horizons():
    assert srl.optimal_value(CHOICE, 0) == (0, 0)
    with pytest.raises(srl.InputError, match="whole number"):
        srl.optimal_value(CHOICE, -1)
