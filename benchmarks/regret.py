"""Regret beside IMED-RL, and against the number of states.

python -m benchmarks.regret FOLDER [--plot FILE] [--sizes N …]

Finished runs are kept in FOLDER, so an interrupted command resumes. It needs statisticalrl-learners.
"""

import argparse
from pathlib import Path

import structured_rl
from structured_rl.cli.plots import figure
from structured_rl.simulation.executors import open_executor

IMED_RL = "statisticalrl:IMED-RL"
PAPERS, OTHERS = ("del-un", "del-lip"), ("IMED-RL", "del-repaired")
TUNED_ON = "random-lipschitz:16,2,0", "bandit:1/2,2/5", "bandit:1/10,1/2,9/10", "river-swim-ergodic"
HELD_OUT = (
    "random-lipschitz:16,2,11",
    "random-lipschitz:16,2,12",
    "random-lipschitz:32,3,13",
    "bandit:3/10,2/5,1/2,3/5,7/10",
)


def compare(model, names, options, executor):
    """Print one line of a table, and return the simulation."""
    learners = {name: IMED_RL if name == "IMED-RL" else name for name in names}
    simulation = structured_rl.simulate(
        *structured_rl.load(model),
        learners=learners,
        steps=options.steps,
        seeds=options.seeds,
        executor=executor,
        resume=options.folder,
    )
    cells = []
    for name, runs in simulation.by_learner.items():
        regret, milliseconds = simulation.regret(name), 1000 * sum(run.seconds / run.steps for run in runs) / len(runs)
        cells.append(f"{name} {float(regret.mean):,.1f} (worst {float(regret.worst):,.0f}, {milliseconds:.3f} ms)")
    print(f"{model}: {'; '.join(cells)}", flush=True)
    return simulation


def draw(path, by_size, options):
    sizes = options.sizes
    with figure(path) as canvas:
        axes = canvas.subplots()
        for name in (*PAPERS, *OTHERS):
            regrets = [by_size[size].regret(name) for size in sizes]
            (line,) = axes.loglog(sizes, [float(regret.mean) for regret in regrets], "o-", label=name)
            ends = [float(regret.best) for regret in regrets], [float(regret.worst) for regret in regrets]
            axes.fill_between(sizes, *ends, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set_xticks(sizes, map(str, sizes))
        axes.set_xticks([], minor=True)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_minor_formatter("")
        axes.set(xlabel="states", ylabel=f"regret after {options.steps:,} steps")
        axes.set_title(f"two-cluster: mean, best and worst of {options.seeds} seeds")
        canvas.legend(loc="outside right center", frameon=False)


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--steps", type=int, default=50_000)
    arguments.add_argument("--seeds", type=int, default=10)
    arguments.add_argument("--workers", type=int)
    return arguments


def main():
    arguments = parser(__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--plot", type=Path)
    arguments.add_argument("--sizes", nargs="+", type=int, default=[4, 8, 16, 32, 64])
    options = arguments.parse_args()
    with open_executor(options.workers) as executor:
        by_size = {size: compare(f"two-cluster:{size}", PAPERS + OTHERS, options, executor) for size in options.sizes}
        if options.plot:
            draw(options.plot, by_size, options)
        for model in (*TUNED_ON, *HELD_OUT):
            compare(model, OTHERS, options, executor)


if __name__ == "__main__":
    main()
