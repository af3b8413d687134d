"""DiscreteDP of quantecon. The file is its value iteration, and the classes are its other solvers."""

import numpy as np
from quantecon.markov import DiscreteDP, backward_induction

ragged = False


def discounted_values(transitions, rewards, discount, method="value_iteration"):
    return DiscreteDP(np.array(rewards), np.array(transitions), discount).solve(method, epsilon=1e-9).v


class PolicyIteration:
    ragged = False
    method = "policy_iteration"

    def discounted_values(self, transitions, rewards, discount):
        return discounted_values(transitions, rewards, discount, self.method)


class ModifiedPolicyIteration(PolicyIteration):
    method = "modified_policy_iteration"


class LinearProgramming(PolicyIteration):
    method = "linear_programming"


class BackwardInduction:
    ragged = False

    def horizon_values(self, transitions, rewards, horizon):
        return backward_induction(DiscreteDP(np.array(rewards), np.array(transitions), 1), horizon)[0][0]
