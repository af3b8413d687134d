import pytest

import structured_rl as srl
from structured_rl_check.conformance import Settings


def test_a_model_is_a_path_a_name_or_loaded(tmp_path):
    mdp, structure = srl.load("two-cluster")
    srl.save(tmp_path / "model.json", mdp, structure)
    given = [tmp_path / "model.json", str(tmp_path / "model.json"), "two-cluster", (mdp, structure)]
    fields = [case.input.fields() for case in Settings(models=given).own_cases]
    assert fields == [fields[-1]] * 4
    assert fields[0]["structure"]["kind"] == "lipschitz"


@pytest.mark.parametrize("models", ["two-cluster", ["absent.json"]])
def test_what_is_no_list_of_models_is_refused(models):
    with pytest.raises(srl.InputError, match=r"are lists|absent\.json"):
        assert Settings(models=models).own_cases
