"""pymdptoolbox's RelativeValueIteration, asked for more accuracy than its default of 0.01 in 1,000 sweeps."""

import numpy as np
from mdptoolbox.mdp import RelativeValueIteration

domain = "ergodic"
ragged = False


def _run(transitions, rewards):
    solver = RelativeValueIteration(np.swapaxes(transitions, 0, 1), np.array(rewards), epsilon=1e-9, max_iter=10_000)
    solver.run()
    return solver


def gain(transitions, rewards):
    return _run(transitions, rewards).average_reward


def gain_optimal_policy(transitions, rewards):
    return _run(transitions, rewards).policy
