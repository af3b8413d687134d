"""A researcher's own weights."""

import math
from fractions import Fraction

import pytest
from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.formats.examples.classic import bandit
from structured_rl.spec.structure import violation
from structured_rl_check import conjectures
from structured_rl_check.claims import oracles
from structured_rl_check.conjectures import check_conjecture

THREE_ARMS = bandit([0, 0, 0])


def diagonal(factor):
    return lambda setting, structure, z, target: factor * setting.gap(z) ** 2 if z == target else 0


def test_pinskers_constant_holds():
    finding = check_conjecture(diagonal(2), srl.Concave(), THREE_ARMS, examples=30)
    assert finding.counterexample is None
    assert finding.held > 10
    assert finding.held + finding.undecided + finding.vacuous == 30
    assert finding.least_slack > 0


@pytest.mark.parametrize("structure", [None, srl.Unimodal()])
def test_a_larger_constant_gets_a_counterexample_that_the_definitions_confirm(structure):
    report = check_conjecture(diagonal(3), structure, THREE_ARMS)
    found = report.counterexample
    assert found.information - Fraction(1001, 1000) < report.least_slack <= found.information - 1 < 0
    old, new = found.phi.mean_rewards[0], found.psi.mean_rewards[0]
    assert violation(found.phi, structure) is None
    assert violation(found.psi, structure) is None
    assert oracles.optimal_policies(found.phi).isdisjoint(oracles.optimal_policies(found.psi))
    assert all(rate * 3 * (max(old) - old[a]) ** 2 >= 1 for (_, a), rate in found.eta.items())
    laws = {a: [(old[a], new[a]), (1 - old[a], 1 - new[a])] for a in range(3)}
    assert sum(rate * p * math.log(p / q) for (_, a), rate in found.eta.items() for p, q in laws[a] if p) < 1
    assert max(mean.denominator for mean in new) < 1000


@pytest.mark.parametrize("certify", [False, True])
def test_a_vertex_that_is_not_the_optimum_is_tried(certify, monkeypatch):
    """Arm 2 may cover for arm 1, but so dearly that the optimum never uses it, and the optimum is feasible."""

    def weights(setting, structure, z, target):
        return Fraction(1, 10**4) if (z, target) == ((0, 2), (0, 1)) else diagonal(1)(setting, structure, z, target)

    phi = bandit(["3/4", "1/2", "1/4"])
    assert srl.is_feasible([[0, 16, 4]], phi)
    if certify:
        monkeypatch.setattr(conjectures, "confusing_model", lambda draws, setting, structure: None)
    found = check_conjecture(weights, st.just((phi, None)), certify=certify).counterexample
    assert found.eta == {(0, 1): 0, (0, 2): 10**4}


def test_an_infinite_weight_drops_its_row():
    assert check_conjecture(lambda *_: math.inf, None, THREE_ARMS).counterexample.information == 0


def test_weights_of_zero_prove_nothing():
    finding = check_conjecture(lambda *_: 0, None, THREE_ARMS, examples=10)
    assert (finding.held, finding.vacuous) == (0, 10)


def test_displays_are_short_and_names_stay_text():
    phi = srl.MDP([[[1], [1]]], [["3/4", "1/2"]], srl.Names(["<b>"], [["$a$", "<i>"]]))
    false = check_conjecture(diagonal(30), st.just((phi, None)))
    assert repr(false).startswith("<ConjectureReport: a counterexample with Σ η KL = ")
    assert max(len(repr(false)), len(repr(false.counterexample))) < 120
    assert "&lt;i&gt;" in false._repr_html_()
    assert "<i>" not in false._repr_html_()
    true = check_conjecture(diagonal(2), None, THREE_ARMS, examples=5)
    assert repr(true).startswith("<ConjectureReport: no counterexample; ")
    assert "evidence, not proof" in true._repr_html_()


def test_bad_input():
    with pytest.raises(srl.InputError, match="negative"):
        check_conjecture(lambda *_: -1, None, THREE_ARMS)
    with pytest.raises(srl.InputError, match="like"):
        check_conjecture(diagonal(1), srl.Concave())
    with pytest.raises(ZeroDivisionError):
        check_conjecture(lambda *_: 1 / 0, None, THREE_ARMS)
    apart = srl.MDP([[[1, 0]], [[0, 1]]], [[0], [0]])
    with pytest.raises(srl.InputError, match="no ergodic model"):
        check_conjecture(diagonal(1), srl.FiniteSet([apart]), apart, examples=1)
