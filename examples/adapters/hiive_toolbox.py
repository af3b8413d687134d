"""RelativeValueIteration of mdptoolbox-hiive."""

import numpy as np
from hiive.mdptoolbox import mdp

domain = "ergodic"
ragged = False


def gain(transitions, rewards):
    solver = mdp.RelativeValueIteration(np.swapaxes(transitions, 0, 1), np.array(rewards), epsilon=1e-9)
    solver.run()
    return solver.average_reward
