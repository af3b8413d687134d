"""From statisticalrl-learners: the optimal controller that regret is measured against, and the index of IMED-RL."""

from types import SimpleNamespace

import numpy as np
from statisticalrl_learners.MDPs_discrete.IMED_RL import IMEDRL
from statisticalrl_learners.MDPs_discrete.Optimal.OptimalControl import Opti_controller

domain = "communicating"
ragged = False
kinf_kind = "joint"


def gain_optimal_policy(transitions, rewards):
    model = SimpleNamespace(getTransition=lambda x, a: transitions[x][a], getMeanReward=lambda x, a: rewards[x][a])
    return Opti_controller(model, len(rewards), len(rewards[0])).policy.argmax(axis=1)


def kinf(p, mean, bias, threshold):
    """The index is N Kinf + log N, so it is Kinf at N = 1. Action 1 is a rival whose value is the threshold."""
    lowest = min(bias)  # IMED-RL's own bias starts at 0.
    learner = IMEDRL(len(p), 2)
    learner.phi = np.array(bias) - lowest
    learner.state_action_pulls[0] = 1
    learner.transitions[0] = p
    learner.rewards[0] = mean, threshold - lowest - np.dot(p, learner.phi)
    learner.rewards_distributions[0][0] = {value: chance for value, chance in ((0, 1 - mean), (1, mean)) if chance}
    if threshold >= 1 + max(bias):
        return np.inf  # The learner never meets such a threshold.
    learner.multinomial_imed(0)
    return learner.index[0]
