import pytest

import structured_rl as srl
from structured_rl.spec.connectivity import (
    Pi_D,
    communicating,
    ergodic,
    reaches,
    trap_of_every_policy,
    trap_of_some_policy,
)
from tests.helpers import literal
from tests.helpers.random_models import awkward_model
from tests.helpers.worked_models import FEWER_SEEDS, SEEDS


@pytest.mark.parametrize("seeds", SEEDS, ids=str)
def test_connectivity_and_its_witnesses(seeds):
    for mdp in map(awkward_model, seeds):
        everywhere, every_action = set(mdp.states), list(map(range, mdp.shape))
        chains = [[[a] for a in f] for f in literal.policies(mdp)]
        assert srl.is_ergodic(mdp) == all(literal.reaches(mdp, f, x) == everywhere for f in chains for x in mdp.states)
        assert srl.is_communicating(mdp) == all(literal.reaches(mdp, every_action, x) == everywhere for x in mdp.states)
        avoidable = {y for f in chains for x in mdp.states for y in everywhere - literal.reaches(mdp, f, x)}
        assert not avoidable or trap_of_some_policy(mdp).avoided == min(avoidable)
        for trap in filter(None, [trap_of_some_policy(mdp), trap_of_every_policy(mdp)]):
            assert trap.states and trap.avoided in everywhere - trap.states
            assert trap.policy in literal.policies(mdp)
            assert all(literal.reaches(mdp, [[a] for a in trap.policy], x) <= trap.states for x in trap.states)


@pytest.mark.parametrize("seeds", FEWER_SEEDS, ids=str)
def test_policies_and_connectivity(seeds):
    for mdp in map(awkward_model, seeds):
        policies, everywhere = literal.policies(mdp), set(mdp.states)
        after = {(f, x): literal.reaches(mdp, [[a] for a in f], x) for f in policies for x in mdp.states}
        assert list(Pi_D(mdp)) == policies
        assert {(f, x): {y for y in mdp.states if reaches(mdp, f, x, y)} for f, x in after} == after
        assert ergodic(mdp) == all(states == everywhere for states in after.values())
        every_action = list(map(range, mdp.shape))
        assert communicating(mdp) == all(literal.reaches(mdp, every_action, x) == everywhere for x in mdp.states)
