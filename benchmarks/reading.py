"""Time and memory of reading, by format and size: python -m benchmarks.reading [TRANSITIONS ...].

Each file is loaded by a fresh process. The model has 4 actions and 5 successors a pair, but is dense for .npz.
"""

import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

# Imports are not counted: a first, tiny file loads them.
MEASURE = """
import sys, time, warnings, structured_rl
warnings.simplefilter("ignore")
def cost():
    peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
    return time.process_time(), peak / 1000
structured_rl.load(sys.argv[1])
before = cost()
structured_rl.load(sys.argv[2])
print("%.2f s, %.0f MB" % tuple(after - start for start, after in zip(before, cost())))
"""


def write(path, transitions, doubles):
    import numpy as np

    rng = random.Random(0)
    states = round(math.sqrt(transitions / 4)) if path.suffix == ".npz" else transitions // 20
    width = states if path.suffix == ".npz" else 5

    def row():
        weights = [rng.random() for _ in range(width)]
        total = sum(weights)
        chances = [weight / total for weight in weights]
        if not doubles:
            millionths = [1 + int(chance * (10**6 - 2 * width)) for chance in chances[1:]]
            chances = [count / 10**6 for count in (10**6 - sum(millionths), *millionths)]
        return dict(zip(sorted(rng.sample(range(states), width)), chances))

    P = [[row() for _ in range(4)] for _ in range(states)]
    R = [[rng.randrange(101) / 100 for _ in range(4)] for _ in range(states)]
    if path.suffix == ".json":
        path.write_text(json.dumps({"transitions": P, "rewards": R}))
    elif path.suffix == ".npz":
        np.savez(path, P=[[list(pair.values()) for pair in state] for state in P], R=R)
    elif path.suffix == ".csv":
        rows = (f"{x},{a},{y},{p},{R[x][a]}\n" for x in range(states) for a in range(4) for y, p in P[x][a].items())
        path.write_text("state,action,next_state,probability,reward\n" + "".join(rows))
    else:
        lines = [
            f"@type: MDP\n@parameters\n\n@reward_models\nr\n@nr_states\n{states}\n@nr_choices\n{4 * states}\n@model"
        ]
        for x in range(states):
            lines.append(f"state {x} [0]")
            for a in range(4):
                lines += [f"\taction {a} [{R[x][a]}]", *(f"\t\t{y} : {p}" for y, p in P[x][a].items())]
        path.write_text("\n".join(lines) + "\n")


def main(sizes):
    print("| Format | Probabilities | " + " | ".join(f"{size:,} transitions" for size in sizes) + " |")
    print("|---" * (2 + len(sizes)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ".json", ".csv", ".npz", ".drn":
            for doubles in False, True:
                tiny, path, cells = Path(folder, f"tiny{suffix}"), Path(folder, f"model{suffix}"), []
                write(tiny, 100, doubles)
                for size in sizes:
                    write(path, size, doubles)
                    cells.append(
                        subprocess.check_output([sys.executable, "-c", MEASURE, tiny, path], text=True).strip()
                    )
                print(f"| {suffix} | {'doubles' if doubles else '6 decimals'} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000])
