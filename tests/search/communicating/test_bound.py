"""K_Φ for models that are not ergodic."""

import json
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

import structured_rl as srl
from campaigns import communicating_bounds
from structured_rl.search.communicating import bound as search
from structured_rl.spec.optimality import g_star
from structured_rl.witness.problem import CONSTANTS
from tests.helpers.brute_force import BruteForce, small_model
from tests.helpers.certified import verified
from tests.helpers.commands import run

CASES = json.loads((Path(__file__).parents[2] / "data" / "communicating-answers.json").read_text())
FAR_LOOP = srl.MDP([[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [["1/2", 0], ["1/4", 0]])


@pytest.mark.parametrize("name", CASES)
def test_known_answers(name, tmp_path):
    (path := tmp_path / "model.json").write_text(json.dumps({"format": 1, **CASES[name]["model"]}))
    found, expected = verified(*srl.load(path)), CASES[name]["expected"]
    assert list(map(str, found.problem.solution.gain)) == expected["gain"]
    (constant,) = set(CONSTANTS).intersection(expected)
    last_digit = F(1, 10 ** len(expected[constant].partition(".")[2]))
    assert found[constant].lower - last_digit <= F(expected[constant]) <= found[constant].upper + last_digit
    assert found[constant].width <= (1e-6 if constant == "K_structured" else 1e-20)


def test_the_small_models_cover_the_hard_kinds():
    classes = [srl.bounds(small_model(seed)).problem.communicating for seed in range(30)]
    assert sum(len(each.optimal_components) > 1 for each in classes) >= 5
    assert sum(len(each.places) == 1 for each in classes) >= 3
    assert sum(any(len(actions) > 1 for actions in each.solution.optimal_actions) for each in classes) >= 3


@pytest.mark.parametrize("known", [True, False], ids=["known transitions", "no structure"])
@pytest.mark.parametrize("seed", range(30))
def test_both_ends_against_brute_force(seed, known):
    mdp = small_model(seed)
    structure = srl.KnownTransitions.of(mdp) if known else None
    found, brute = verified(mdp, structure), BruteForce(mdp, known)
    bound = found.K_structured if known else found.K_unstructured
    lower, upper = float(bound.lower), float(bound.upper)

    rates = [bound.rates[x][a] for x, a in mdp.pairs]
    assert [i for i, rate in enumerate(rates) if rate is srl.INFINITY] == brute.free
    eta = np.array([0 if rate is srl.INFINITY else float(rate) for rate in rates])
    assert brute.is_flow(eta)
    assert all(eta @ kl >= 1 - 1e-5 for kl in brute.closest_models(eta + 1e-9))

    models = [psi for _, psi in bound.confusing_models()]
    assert all(g_star(psi)[0] > g_star(mdp)[0] and srl.is_confusing(mdp, psi, structure) for psi in models)
    assert lower <= brute.cheapest_flow([brute.divergences(*brute.tables(psi)) for psi in models]).fun * (1 + 1e-6)

    constant = brute.constant(rounds=30 if known else 2)
    assert constant <= upper * (1 + 1e-5) + 1e-9
    if known:
        assert bound.width <= 1e-6 and constant == pytest.approx(lower, rel=1e-3, abs=1e-9)
    else:
        assert lower >= 0.9 * constant


def test_deterministic_known_support_is_known_transitions():
    bound = verified(FAR_LOOP, srl.KnownSupport.of(FAR_LOOP)).K_structured
    assert float(bound) == pytest.approx(2.6324866, rel=1e-6)


def test_past_the_limit_known_transitions_get_an_interval(monkeypatch):
    monkeypatch.setattr(search, "MAX_CLASSES", 1)
    bound = verified(FAR_LOOP, srl.KnownTransitions.of(FAR_LOOP)).K_structured
    assert 2.63 < bound.lower < 2.6324867 < bound.upper < 4 * bound.lower


@pytest.mark.parametrize(
    "structure",
    [
        srl.KnownRewards.of,
        srl.KnownSupport.of,
        lambda mdp: srl.Unstructured(),
        lambda mdp: srl.Lipschitz(mdp.states, [0, 1], 2, 2),
        lambda mdp: srl.Intersection([srl.KnownTransitions.of(mdp), srl.Lipschitz(mdp.states, [0, 1], 2, 2)]),
    ],
)
def test_a_structure_lowers_the_constant(structure):
    mdp, _ = srl.load("queue")
    found = verified(mdp, structure(mdp))
    assert 0 < found.K_structured.lower <= found.K_structured.upper <= found.K_unstructured.upper * F(102, 100)
    assert found.K_structured.upper < 5 * found.K_structured.lower


def test_a_finite_set_keeps_its_confusing_member():
    """Only the far loop differs. Staying there is free of travel, so K = δ / KL = (1/4) / KL(1/4, 3/4)."""
    other = srl.MDP(FAR_LOOP.transitions, [["1/2", 0], ["3/4", 0]])
    bound = verified(FAR_LOOP, srl.FiniteSet([FAR_LOOP, other])).K_structured
    assert float(bound.lower) == pytest.approx(0.25 / (0.5 * np.log(3)), rel=1e-5)


def test_no_gain_exceeds_one():
    mdp = srl.MDP(FAR_LOOP.transitions, [[1, 0], [1, 1]])
    assert verified(mdp).K_unstructured == 0
    assert verified(FAR_LOOP, srl.FiniteSet([FAR_LOOP])).K_structured == 0


@pytest.mark.parametrize("loop", ["1/4", "1/2"])
def test_no_gain_exceeds_the_largest_known_reward(loop):
    """Staying at home earns the largest reward, so no change of transitions can do better."""
    mdp = srl.MDP([[[1, 0], ["1/2", "1/2"]], [["1/9", "8/9"], [1, 0]]], [["1/2", 0], [loop, 0]])
    found = verified(mdp, srl.KnownRewards.of(mdp))
    assert found.K_structured.upper == 0 < found.K_unstructured.lower


def test_the_way_there():
    """Each play of (1, 0) may end the visit, so (0, 1) is played a tenth as often only to come back."""
    mdp = srl.MDP([[[1, 0], [0, 1]], [["1/10", "9/10"], [1, 0]]], [["1/2", 0], ["2/5", 0]])
    rates = srl.bounds(mdp, srl.KnownTransitions.of(mdp)).K_structured.rates
    assert rates[0][1] == rates[1][0] / 10 + rates[1][1]


@pytest.mark.parametrize("name", ["river-swim:3", "queue:3", "two-cluster:2"])
def test_states_that_are_left_out_change_nothing(name):
    """The new state earns 1 for ever if it stays, but the class never leads to it."""
    inner, _ = srl.load(name)
    size = len(inner.states)
    rows = [[{y + 1: p for y, p in enumerate(row)} for row in state] for state in inner.transitions]
    mdp = srl.MDP([[{0: 1}, {size: 1}], *rows], [[1, 0], *inner.rewards])
    for structure in srl.KnownTransitions.of, srl.KnownRewards.of:
        found, alone = verified(mdp, structure(mdp)), srl.bounds(inner, structure(inner))
        for constant in "K_unstructured", "K_structured":
            assert float(found[constant].lower) == pytest.approx(float(alone[constant].lower), rel=1e-3)
            assert float(found[constant].upper) == pytest.approx(float(alone[constant].upper), rel=2e-2)
            assert found[constant].rates[0] == (0, 0)
    assert found.left_out == [0] and "left out: state 0" in repr(found)
    (x, a), psi = found.K_unstructured.confusing_models()[0]
    assert srl.is_confusing(mdp, psi)
    leaking = [[{y: p / 2 + F(y == 0, 2) for y, p in enumerate(row)} for row in state] for state in psi.transitions]
    assert srl.is_confusing(mdp, psi.changed({(x, a): srl.MDP(leaking, psi.rewards)[x, a]})).failed == "structure"


def test_is_confusing():
    def with_rewards(rewards):
        return srl.is_confusing(FAR_LOOP, srl.MDP(FAR_LOOP.transitions, rewards)).failed

    assert with_rewards([["1/2", 0], ["0.501", 0]]) is None
    assert with_rewards([["1/2", "0.51"], ["1/4", "0.5"]]) is None
    assert with_rewards([["1/2", "0.5"], ["1/2", "0.5"]]) == "policies"
    assert with_rewards([["0.51", 0], ["1/4", 0]]) == "agreement"


def test_section_4_applies_where_the_optimal_pairs_connect_every_state():
    river, _ = srl.load("river-swim:4")
    found = verified(river, srl.Lipschitz(river.states, [0, 1], 2, 2))
    assert found.reasons == {} and found.K_structured.width <= 1e-6
    assert srl.is_feasible(found.K_un.rates, river) and found.K_un.rates in srl.feasible_set(river)
    with pytest.raises(srl.NotApplicable, match="bounds and is_confusing still apply"):
        srl.is_feasible([[1, 1], [1, 1]], FAR_LOOP)


def test_a_large_model_waits_until_it_is_asked():
    def ring(size, actions):
        rows = [[{(x + 1) % size: 1}] + [{x: 1}] * (actions - 1) for x in range(size)]
        return srl.MDP(rows, [["1/2"] + [0] * (actions - 1)] * size)

    for small, large in (ring(200, 2), ring(201, 2)), (ring(2, 500), ring(7, 143)):
        assert "K_un" not in srl.bounds(small).reasons
        assert "--any-size" in verified(large).reasons["K_un"]
    assert srl.bounds(ring(201, 2), any_size=True).K_un == 201 * 4


def test_the_command_prints_an_interval_and_the_way_there(tmp_path):
    mdp = srl.MDP([[[1, 0], [0, 1]], [["1/10", "9/10"], [1, 0]]], [["1/2", 0], ["2/5", 0]])
    srl.save(path := tmp_path / "model.json", mdp, srl.KnownTransitions.of(mdp))
    shown = run("structured-rl", "analyze", path, "--certificate", tmp_path / "proof.json").stdout
    assert "≈3.6360" in shown and "between 4.0" in shown and "our own derivation" in shown
    assert (
        "K_structured is between 3.63602" in run("structured-rl-check", "verify", path, tmp_path / "proof.json").stdout
    )


@pytest.mark.parametrize("states", [80, 90, 100])
def test_gaps_of_very_different_sizes_leave_the_ends_close(states):
    bound = srl.bounds(srl.load(f"queue:{states}")[0]).K_unstructured
    assert bound.upper < 3 * bound.lower


@pytest.mark.parametrize("seed", [1, 90])
def test_the_descent_keeps_a_potential_under_which_no_pair_can_rise(seed):
    """Some reward exceeds g, so a constant potential would not do."""
    mdp = communicating_bounds.model(seed)
    found = verified(mdp, srl.KnownRewards.of(mdp))
    assert max(mdp[z].r for z in mdp.pairs) > found.problem.setting.gain
    assert found.K_structured.upper == 0
