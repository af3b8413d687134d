import structured_rl as srl
from tests.helpers.random_models import awkward_model


def test_counting_larger_models():
    for mdp in (awkward_model(seed, 7) for seed in range(1000, 1060)):
        assert srl.optimal_policies(mdp).count() == len(list(srl.optimal_policies(mdp)))


def test_counting_does_not_enumerate():
    ring = srl.MDP([[{(x + 1) % 60: 1}] * 4 for x in range(60)], [[1, 1, 1, 0]] * 60)
    assert srl.optimal_policies(ring).count() == 3**60
    assert (2,) * 60 in srl.optimal_policies(ring)
    assert (2,) * 59 + (3,) not in srl.optimal_policies(ring)
    assert srl.optimal_policies(srl.load("river-swim:25")[0]).count() == 1
    funnel = srl.MDP([[{min(x + 1, 59): 1}, {59: 1}, {x: 1}] for x in range(60)], [[0, 0, 0]] * 59 + [[1, 1, 0]])
    assert srl.optimal_policies(funnel).count() == 2**60
