"""CPU time of a step of each learner, beside IMED-RL's.

python -m benchmarks.steps [LEARNER/MODEL/PLAYS/STEPS …]

Both are first told the outcomes of so many plays of each pair. If there are any, ζ is 1/100, so that F is not empty.
They then take turns in blocks of steps, so that a busy machine slows both alike. It needs statisticalrl-learners.
"""

import sys
import time
from itertools import islice

from statisticalrl_learners.MDPs_discrete.IMED_RL import IMEDRL

import structured_rl
from structured_rl.simulation.environments import Environment
from structured_rl.simulation.learners import NAMES

BLOCK = 20
GAMMA = {"del-tight": "1/10"}
RUNS = [
    *(f"{name}/two-cluster:{size}/0/2000" for name in NAMES for size in (4, 16)),
    *(f"{name}/two-cluster:{size}/100/60" for name in ("del-un", "del-lip", "del") for size in (4, 16, 64)),
    *(f"del-tight/two-cluster:{size}/0/50000" for size in (4, 16)),
    "del-structured/two-cluster:4/100/60",
]
"""`del` is not told the model's structure, and `del-structured` is `del` when it is."""


def steps_of(learner, mdp, plays, number):
    environment, x = Environment(mdp, 0), 0
    learner.reset(x)
    for z in mdp.pairs * plays:
        reward, y = environment.step(*z)
        learner.update(*z, number(reward), y)
    while True:
        a = int(learner.play(x))
        reward, y = environment.step(x, a)
        learner.update(x, a, number(reward), y)
        x = y
        yield


def seconds_for_a_block(steps):
    began = time.process_time()
    list(islice(steps, BLOCK))
    return time.process_time() - began


def milliseconds(name, model, plays, count):
    """Ours and IMED-RL's."""
    mdp, structure = structured_rl.load(model)
    states, structure = len(mdp.states), None if name == "del" else structure
    options = {"structure": structure, "zeta": "1/100" if plays else None, "gamma": GAMMA.get(name, 1)}
    learner = structured_rl.make_learner(name.removesuffix("-structured"), states, mdp.shape, **options)
    ours = steps_of(learner, mdp, plays, lambda reward: reward)
    theirs = steps_of(IMEDRL(states, mdp.shape[0]), mdp, plays, float)
    next(ours), next(theirs)  # The telling and the first imports are not timed.
    blocks = [(seconds_for_a_block(ours), seconds_for_a_block(theirs)) for _ in range(count // BLOCK)]
    return [1000 * sum(seconds) / count for seconds in zip(*blocks)]


if __name__ == "__main__":
    for run in sys.argv[1:] or RUNS:
        name, model, plays, count = run.split("/")
        ours, theirs = milliseconds(name, model, int(plays), int(count))
        print(f"{run}: {ours:.3f} ms, {ours / theirs:.2f} times IMED-RL's {theirs:.2f} ms", flush=True)
