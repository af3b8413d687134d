"""Both K of seeded models that need a flow: python -m campaigns.communicating_bounds FIRST LAST

The models have unequal action sets, rewards of 0 and 1, laws that are not Bernoulli, rare transitions and states that
are left out. Each result is saved as a certificate and verified.
"""

import json
import random
import statistics
import sys
from collections import defaultdict
from fractions import Fraction

import structured_rl as srl
from structured_rl.formats.certificates import certificate_document
from structured_rl.witness.problem import LOWER_BOUNDS, MAIN_CONSTANTS
from structured_rl_check.certificates import verify

STRUCTURES = {
    "known transitions": srl.KnownTransitions.of,
    "known rewards": srl.KnownRewards.of,
    "known support": srl.KnownSupport.of,
    "Lipschitz": lambda mdp: srl.Lipschitz(mdp.states, range(max(mdp.shape)), 2, 2),
}


def row(draw, size):
    weights = {y: draw.choice([1, 2, 3, 5, 1000]) for y in draw.sample(range(size), draw.choice([1, 1, 2]))}
    return {y: Fraction(weight, sum(weights.values())) for y, weight in weights.items()}


def reward(draw):
    mean = Fraction(draw.randint(0, 10), 10)
    return draw.choice([mean, mean, mean, 0, {mean: 1}, {mean / 2: "1/3", "0.95": "2/3"}])


def model(seed):
    draw = random.Random(seed)
    while True:
        shape = [draw.randint(1, 3) for _ in range(draw.randint(2, 7))]
        transitions = [[row(draw, len(shape)) for _ in range(actions)] for actions in shape]
        mdp = srl.MDP(transitions, [[reward(draw) for _ in range(actions)] for actions in shape])
        problem = srl.bounds(mdp).problem
        if len(problem.closed_classes) == 1 and problem.needs_flow:
            return mdp


def main(first, last):
    ratios = defaultdict(list)
    for seed in range(first, last):
        mdp, kind = model(seed), list(STRUCTURES)[seed % len(STRUCTURES)]
        found = srl.bounds(mdp, STRUCTURES[kind](mdp))
        document = certificate_document(found.problem, {name: found[name] for name in MAIN_CONSTANTS})
        verify(mdp, found.problem.structure, json.loads(json.dumps(document)))
        assert srl.not_provably_greater(found.K_structured, found.K_unstructured), seed
        for name, label in zip(LOWER_BOUNDS, ["no structure", kind]):
            bound = found[name]
            ratio = float(bound.upper / bound.lower) if bound.lower else float("inf") if bound.upper else 1.0
            ratios[label].append(ratio)
            if ratio > (1 + 1.1e-6 if label == "known transitions" else 10):
                print(f"seed {seed}, {label}: {bound}", flush=True)
    for label, values in ratios.items():
        print(
            f"{label}: {len(values)} models, upper over lower {statistics.median(values):.3g} at the median,", end=" "
        )
        print(f"within 4 for {sum(value <= 4 for value in values)}, at worst {max(values):.7g}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
