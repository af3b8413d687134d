"""CPU seconds of K_structured: python -m benchmarks.structures [--plain] [FAMILY:SIZE[:SEED] …]

With no family, each kind of structure runs at a usual size and at ten times that. --plain also times an unproved CVXPY
loop, on the three families of bandits that it knows.
"""

import math
import random
import sys
import time
from fractions import Fraction

import structured_rl as srl


def bandit(means):
    return srl.MDP([[[1]] * len(means)], [means])


def unimodal(arms, draw):
    peak, means = draw.randrange(arms // 4, 3 * arms // 4), draw.sample(range(50, 900), arms - 1)
    hill = [*sorted(means[:peak]), 920, *sorted(means[peak:], reverse=True)]
    return bandit([Fraction(mean, 1000) for mean in hill]), srl.Unimodal()


def concave(arms, draw):
    peak = Fraction(draw.randint(40, 60), 101)
    return bandit([Fraction(9, 10) - 2 * (Fraction(a, arms) - peak) ** 2 for a in range(arms)]), srl.Concave()


def linear(arms, draw):
    theta = [Fraction(draw.randint(5, 19), 100) for _ in range(5)]
    features = [[Fraction(draw.randint(0, 100), 100) for _ in theta] for _ in range(arms)]
    return bandit([sum(t * f for t, f in zip(theta, arm)) for arm in features]), srl.LinearInFeatures(
        [features], "rewards"
    )


def lipschitz(arms, draw):
    places, phase = [Fraction(a, arms - 1) for a in range(arms)], draw.random()
    means = [Fraction(round(5000 + 3000 * math.sin(5 * x + phase) * math.cos(x)), 10000) for x in places]
    return bandit(means), srl.Lipschitz([0], places, 0, 2)


def finite_set(models, draw):
    listed = [bandit(["1/2", *(Fraction(draw.randint(1, 99), 100) for _ in range(9))]) for _ in range(models)]
    mdp = bandit(["1/2", *(Fraction(draw.randint(1, 45), 100) for _ in range(9))])
    return mdp, srl.FiniteSet([mdp, *listed])


def constraints(arms, draw):
    means = [Fraction(draw.randint(10, 90), 100) for _ in range(arms)]
    pairs = [draw.sample(range(arms), 2) for _ in range(arms)]
    rows = [
        ({srl.Mean((0, a)): 1, srl.Mean((0, b)): -1}, "<=", means[a] - means[b] + Fraction(1, 20)) for a, b in pairs
    ]
    return bandit(means), srl.LinearConstraints(rows)


def known(kind, model):
    def build(states, draw):
        mdp, _ = srl.load(model.format(states, draw.randrange(1000)))
        return mdp, kind.of(mdp)

    return build


FAMILIES = {
    "unimodal": (unimodal, 10),
    "concave": (concave, 10),
    "linear": (linear, 20),
    "lipschitz": (lipschitz, 20),
    "finite-set": (finite_set, 10),
    "constraints": (constraints, 10),
    "known-rewards": (known(srl.KnownRewards, "random:{},2,{}"), 5),
    "known-transitions": (known(srl.KnownTransitions, "random:{},2,{}"), 5),
    "known-support": (known(srl.KnownSupport, "river-swim:{}"), 6),
    "lipschitz-mdp": (lambda states, draw: srl.load(f"random-lipschitz:{states},2,{draw.randrange(1000)}"), 4),
    "linear-mixture": (lambda states, _: srl.load(f"linear-mixture:{states}"), 5),
    "tied": (lambda states, _: srl.load(f"tied:{states}"), 6),
}


def timed(compute, *arguments):
    start = time.process_time()
    return compute(*arguments), time.process_time() - start


def main(arguments):
    cases = [each for each in arguments if each != "--plain"]
    _ = srl.bounds(*linear(12, random.Random(0))).K_structured  # This loads the optimisers.
    for case in cases or [f"{name}:{size * times}" for name, (_, size) in FAMILIES.items() for times in (1, 10)]:
        family, size, *seed = case.split(":")
        model = FAMILIES[family][0](int(size), random.Random(int(*seed)))
        bound, seconds = timed(lambda *model: srl.bounds(*model).K_structured, *model)
        line = f"{case:22}{seconds:7.2f} s  {bound}, width {float(bound.width):.0e}"
        if "--plain" in arguments:
            from benchmarks.plain_cutting_planes import plain_bandit_bound

            line += "; CVXPY {1:.2f} s, {0:.6g}".format(*timed(plain_bandit_bound, *model))
        print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
