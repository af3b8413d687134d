"""Regret over K log T, for del-tight at γ = 1/10 and for del-repaired, both without structure.

python -m benchmarks.regret_del_tight [--models MODEL …]
"""

import math

import structured_rl
from benchmarks.regret import parser

MODELS = (
    *("bandit:1/4,1/2", "bandit:3/10,1/2,7/10", "two-cluster:4", "random:4,2,1", "random:3,3,2"),
    *("bandit:1/2,99/200", "river-swim-ergodic"),
)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--models", nargs="+", default=MODELS)
    arguments.set_defaults(steps=20_000)
    options = arguments.parse_args()
    for model in options.models:
        mdp, _ = structured_rl.load(model)
        K = float(structured_rl.bounds(mdp).K_unstructured)
        done = structured_rl.simulate(
            mdp,
            learners=["del-tight", "del-repaired"],
            gamma="1/10",
            steps=options.steps,
            seeds=options.seeds,
            workers=options.workers,
        )
        ratios = [done.regret(name).mean / (K * math.log(options.steps)) for name in done.by_learner]
        gap = float(structured_rl.solve(mdp).min_gap)
        print(model, f"{gap:.3g}", f"{K:.3g}", *(f"{ratio:.2f}" for ratio in ratios), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
