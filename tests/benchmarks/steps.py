"""CPU time of a step of `del`, whose runs are too long for the regret benchmark, and of the specification alone.

python -m tests.benchmarks.steps
"""

import time

import structured_rl
from structured_rl.simulation.environments import Environment

CASES = [
    # Learner, model, whether it is told the structure, whether it takes shortcuts, steps.
    ("del", "two-cluster:4", False, True, 50_000),
    ("del", "two-cluster:16", False, True, 50_000),
    ("del", "two-cluster:4", True, True, 1_500),
    ("del-lip", "two-cluster:4", True, False, 2_000),
]


def milliseconds(name, model, structured, shortcuts, steps):
    mdp, structure = structured_rl.load(model)
    learner = structured_rl.make_learner(name, len(mdp.states), mdp.shape, structure=structure if structured else None)
    environment, x, began = Environment(mdp, 0), 0, time.process_time()
    for _ in range(steps):
        a = learner.play(x) if shortcuts else learner.decision(x).action
        reward, y = environment.step(x, a)
        learner.update(x, a, reward, y)
        x = y
    return 1000 * (time.process_time() - began) / steps


if __name__ == "__main__":
    for case in CASES:
        print(*case, f"{milliseconds(*case):.3f} ms", flush=True)
