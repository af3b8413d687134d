"""The model file."""

import json
from fractions import Fraction as F
from pathlib import Path

import pytest

import structured_rl as srl
from structured_rl.formats.examples.catalogue import CATALOGUE
from structured_rl.formats.json_models import from_document, from_text, to_document, to_text
from structured_rl.formats.json_structures import KINDS
from structured_rl.spec.structure import Mean, NextState, Reward

STORED = Path(__file__).parent / "stored"
EXAMPLES = Path(__file__).parents[2] / "examples" / "models"
TWO = {"transitions": [[["1/2", "1/2"], {"1": 1}], [[0.25, 0.75]]], "rewards": [["3/4", 0.5], [{"0": 0.5, "1/2": 0.5}]]}
LIPSCHITZ = {"kind": "lipschitz", "states": [0, 1], "actions": [0, 1], "L": 2, "L_prime": 2}


def read(**changes):
    return from_text(json.dumps(TWO | changes, indent=1), "m.json")


def constraint(**term):
    return {"kind": "linear-constraints", "constraints": [{"terms": [term], "relation": "<=", "bound": 1}]}


def test_the_stored_sample_of_version_1_opens_whole():
    mdp, structure = srl.load(STORED / "version-1.json")
    assert mdp.transitions == (((F(1, 2), F(1, 2)), (0, 1)), ((F(1, 10), F(9, 10)), (1, 0)))
    assert mdp.mean_rewards == ((F(3, 4), F(1, 4)), (F(9, 10), F(1, 3)))
    assert mdp[0, 0].q == {0: F(1, 4), 1: F(3, 4)} and mdp[0, 1].q == {0: F(1, 2), F(1, 2): F(1, 2)}
    assert mdp.names.pair((1, 1)) == "(state é, action =1+1)"
    kinds = {kind.type for name, kind in KINDS.items() if name not in ("linear-mixture", "tied")}
    assert {type(part) for part in [structure, *structure.parts]} == kinds
    parts = {type(part): part for part in structure.parts}
    assert parts[srl.Lipschitz] == srl.Lipschitz([[0, 0], [1, "1/2"]], [0, 1], 2, "1/3", "1/2", 2)
    terms = {Mean((0, 1)): 1, NextState((1, 0), 0): -2, Reward((0, 1), F(1, 2)): F(1, 3)}
    assert parts[srl.LinearConstraints].rows == [(terms, ">=", F(-1, 2))]
    assert parts[srl.KnownSupport].successors == (({0, 1}, {0, 1}), ({0, 1}, {0}))
    assert parts[srl.KnownRewards].laws[1][1] == {F(1, 3): 1}
    assert parts[srl.KnownTransitions].laws[0][0] == {0: 1}
    assert parts[srl.LinearInFeatures] == srl.LinearInFeatures([[[1, 0], [0, 1]], [[1, 1], [2, 0]]], "rewards")
    assert parts[srl.FiniteSet].models[0].mean_rewards == ((0, 1), (F(1, 2), 1))
    assert from_text(to_text(mdp, structure), "again") == (mdp, structure)


@pytest.mark.parametrize("name", CATALOGUE)
def test_built_ins_round_trip(name):
    mdp, structure = srl.load(name)
    again, same = from_document(json.loads(json.dumps(to_document(mdp, structure))))
    assert (again, again.names, type(same)) == (mdp, mdp.names, type(structure))
    if structure:
        assert same.conditions(mdp) == structure.conditions(mdp)


def test_taxicab_has_howards_gain():
    assert srl.solve(srl.load(EXAMPLES / "taxicab.json")[0]).gain[0] == F(1588, 119)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transitions": [[[1, 0], [1]], [[1, 0]]]}, r"\(state 0, action 1\): the row has 1 probabilities for 2"),
        ({"transitions": [[[1, 0], {"99999999999": 1}], [[1, 0]]]}, "next state 99999999999 is not one of 0 to 1"),
        ({"transitions": [[[1, 0], {"1": 0.5, "01": 0.5}], [[1, 0]]]}, "outcome 1 is listed twice"),
        ({"transitions": [[[1, 0], [1, 0]], []], "states": ["a", "b"]}, "state b has no action"),
        ({"transitions": [[[1, 0], {"hgih": 1}], [[1, 0]]], "states": ["low", "high"]}, "did you mean 'high'"),
        ({"rewards": [[0, None], [0]], "actions": [["a", "b"], ["c"]]}, r"reward of \(state 0, action b\): None is"),
        ({"rewards": [[0, {"0": 0.5}], [0]]}, r"reward of \(state 0, action 1\): the probabilities sum to 0.5"),
        ({"rewards": [[0], [0]]}, "state 0 has transitions for 2 actions, but rewards for 1"),
        ({"rewards": [[0, {"mean": "x"}], [0]]}, r"reward of \(state 0, action 1\): 'x' is not a number"),
        ({"rewards": [[0, "-inf"], [0]]}, "leave out an action that a state lacks"),
        ({"rewards": [[0, {"mean": 0, "reasn": "x"}], [0]]}, r"action 1\): .*'reasn'.* is not .*reason"),
        ({"structure": {"kind": "concave", "L": 1}}, "unknown key 'L'"),
        ({"structure": constraint(state=0, action=0, coeficient=2)}, "constraint 0: .*did you mean 'coefficient'"),
        (
            {"structure": {"kind": "linear-constraints", "constraints": [{"terms": [], "relation": "<", "bound": 1}]}},
            "use <=, >= or =",
        ),
        ({"rewards": 3}, "Expected `array`, got `int` - at `rewards`"),
        ({"states": ["a", "a"]}, "2 states are named 'a'"),
        ({"states": ["a", "\x1b[31m"]}, "control character"),
        ({"states": 2}, "got `int` - at `states`"),
        ({"format": 2, "novelty": 1}, "later release"),
        ({"structur": LIPSCHITZ}, r"'structur'; did you mean 'structure'"),
        ({"structure": LIPSCHITZ | {"alpah": 1}}, r"lipschitz structure: .*'alpah'; did you mean 'alpha'"),
        ({"structure": {"kind": "Lipshitz"}}, "did you mean 'lipschitz'"),
        ({"structure": {"kind": "lipschitz"}}, "missing required field `states`"),
        ({"structure": LIPSCHITZ | {"states": [0]}}, "places 1 states, but the model has 2"),
        ({"structure": LIPSCHITZ | {"L": "big"}}, "'big' is not a number.* at `L`"),
        ({"structure": {"kind": "linear", "features": [[1], [1]]}}, "one entry for each state and action"),
        ({"structure": constraint(state=1, action=1)}, "constraint 0: action 1 is not one of 0 to 0"),
        ({"structure": constraint(state=0, action=0, reward=2)}, r"reward in \[0, 1\]"),
    ],
)
def test_a_malformed_model_gets_its_cause(changes, message):
    with pytest.raises(srl.InputError, match=f"^m.json.*{message}"):
        read(**changes)


def test_sparse_rows_may_name_states():
    assert read(transitions=[[[0.5, 0.5], {"high": 1}], [[0.25, 0.75]]], states=["low", "high"]) == read()


def test_the_rewards_option_fills_in_means_and_replaces_no_law(tmp_path):
    path = tmp_path / "m.json"
    path.write_text('{"transitions": [[[1], [1]]], "rewards": [[0.9, {"mean": 0.5}]]}')
    mdp, _ = srl.load(path, rewards="deterministic")
    assert [mdp[z].q for z in mdp.pairs] == [{0: F(1, 10), 1: F(9, 10)}, {F(1, 2): 1}]
    with pytest.raises(srl.InputError, match="states its own reward law"):
        srl.load("bandit", rewards="deterministic")


@pytest.mark.parametrize("changes", [{"rewards": "\ud800"}, {"\ud800": 1}, {"structure": LIPSCHITZ | {"L": "\ud800"}}])
def test_half_a_character_is_refused(changes):
    with pytest.raises(srl.InputError, match=r"\\ud800"):
        read(**changes)


def test_numbers_that_could_be_names_or_indices_are_refused():
    """By name, each state stays where it is. By index, the two alternate."""
    swapped = {"states": ["1", "0"], "transitions": [[{"1": 1}], [{"0": 1}]], "rewards": [[1], [0]]}
    with pytest.raises(srl.InputError, match="could be an index, or the name"):
        from_document(swapped)
    assert srl.solve(from_document(swapped | {"format": 1})[0]).gain == (F(1, 2), F(1, 2))
    for names in ["0", "1"], ["1", "2"]:  # The two readings agree, or only one makes sense.
        assert srl.solve(from_document(swapped | {"states": names})[0]).gain == (F(1, 2), F(1, 2))
