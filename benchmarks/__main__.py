"""Time every feature through Python and the command line, beside its peer: python -m benchmarks [SECTION ...]

Times are CPU seconds. A command runs in a fresh process, and its memory is that process's peak.
"""

import math
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from fractions import Fraction
from pathlib import Path
from random import Random

import structured_rl as srl
from structured_rl.exact.linear_programs import LinearProgram, minimise
from structured_rl.search.bases import propose_basis
from structured_rl_check.certificates import verify
from tests.helpers import peers
from tests.helpers.random_models import dense_tables, row, sparse_tables

SCRIPTS = Path(sysconfig.get_path("scripts"))
FOLDER = tempfile.TemporaryDirectory()
MODEL, PROOF = Path(FOLDER.name, "model.json"), Path(FOLDER.name, "proof.json")
# A small parent forks the command, because a child's peak memory starts from its parent's.
LAUNCH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)
"""


def command(*words):
    """(seconds, megabytes): the quickest of up to five runs."""
    runs = []
    while len(runs) < 5 and sum(seconds for seconds, _ in runs) < 2:
        output = subprocess.check_output([sys.executable, "-c", LAUNCH, SCRIPTS / words[0], *map(str, words[1:])])
        runs.append(tuple(map(float, output.split())))
    return min(runs)


def call(function):
    """Seconds: the quickest of up to twenty calls in this process. Each builds its results afresh."""
    runs = []
    while len(runs) < 20 and sum(runs) < 1.5:
        start = time.process_time()
        function()
        runs.append(time.process_time() - start)
    return min(runs)


def show(*cells):
    def text(cell):
        if isinstance(cell, tuple):
            return f"{text(cell[0])}, {cell[1]:.0f} MB"
        if isinstance(cell, float):
            return f"{cell:.3g} s" if cell >= 1 else f"{cell * 1000:.3g} ms"
        return str(cell)

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)


def header(*titles):
    print()
    show(*titles)
    print("|---" * len(titles) + "|")


def ratio(theirs, ours):
    return f"{theirs / ours:,.1f}"


def tied_tables(states):
    transitions, _ = dense_tables(states)
    return transitions, [[Fraction(1, 2)] * 3 + [Fraction(1, 4)]] * states


def slow_tables(states):
    transitions, rewards = dense_tables(states)
    rare = Fraction(1, 10**9)
    return [
        [[rare * p + (1 - rare) * (x == y) for y, p in enumerate(r)] for r in state]
        for x, state in enumerate(transitions)
    ], rewards


def multichain_tables(states):
    """Ten absorbing blocks, and transient states that lead anywhere."""
    rng, block = Random(0), states // 20

    def successors(x):
        support = rng.sample(
            range(x // block * block, (x // block + 1) * block) if x < states // 2 else range(states), 3
        )
        return dict(zip(support, row(rng, 3)))

    return [[successors(x) for _ in range(4)] for x in range(states)], sparse_tables(states)[1]


def queue_tables(states):
    """A queue with two speeds of service, in doubles that are no short fractions. Its bias has thousands of digits."""
    arrival, services = 1 - math.exp(-0.4), (1 - math.exp(-0.5), 1 - math.exp(-0.9))

    def successors(x, service):
        up = arrival * (1 - service) if x < states - 1 else 0
        down = service * (1 - arrival) if x else 0
        return {y: p for y, p in {x - 1: down, x: 1 - up - down, x + 1: up}.items() if p}

    transitions = [[successors(x, service) for service in services] for x in range(states)]
    return transitions, [[1 - 0.6 * x / states - 0.4 * service**2 for service in services] for x in range(states)]


def tables_of(name):
    mdp, _ = srl.load(name)
    return [[dict(mdp[x, a].p) for a in mdp.actions(x)] for x in mdp.states], mdp.mean_rewards


def startup():
    header("Command", "Time and memory", "Share of importing NumPy and SymPy")
    base = command("python", "-c", "import numpy, sympy")
    for label, words in {
        "import numpy, sympy": ["python", "-c", "import numpy, sympy"],
        "import structured_rl": ["python", "-c", "import structured_rl"],
        "from structured_rl import MDP, solve, bounds": [
            "python",
            "-c",
            "from structured_rl import MDP, solve, bounds",
        ],
        **{
            line: line.split()
            for line in [
                "structured-rl --help",
                "structured-rl-check --help",
                "structured-rl analyze river-swim",
                "structured-rl analyze bandit",
                "structured-rl analyze two-cluster",
            ]
        },
    }.items():
        cost = base if "numpy" in label else command(*words)
        show(f"`{label}`", cost, f"{cost[0] / base[0]:.2f}")


def solve():
    header("Model, 4 actions", "`solve(MDP(P, R))`", "Peer", "Its time", "Times faster", "`analyze --json`")
    plain, storm = ("plain iteration", peers.plain_policy_iteration), ("Storm", peers.storm_gain)
    for label, tables, peer in [
        ("dense, 5 states", dense_tables(5), plain),
        ("dense, 30 states", dense_tables(30), storm),
        ("dense, 150 states", dense_tables(150), plain),
        ("sparse, 300 states", sparse_tables(300), plain),
        ("sparse, 1,000 states", sparse_tables(1000), plain),
        ("three tied actions, 100 states", tied_tables(100), plain),
        ("mixing in 10⁹ steps, 60 states", slow_tables(60), plain),
        ("30-digit denominators, 40 states", dense_tables(40, scale=10**30), plain),
        ("RiverSwim, 2 actions, 200 states", tables_of("river-swim:200"), plain),
        ("a queue in doubles, 2 actions, 500 states", queue_tables(500), None),
        ("multichain, 400 states", multichain_tables(400), None),
    ]:
        ours = call(lambda tables=tables: srl.solve(srl.MDP(*tables)))
        theirs = peer and call(lambda tables=tables, peer=peer: peer[1](*tables))
        srl.save(MODEL, srl.MDP(*tables))
        beside = [peer[0], theirs, ratio(theirs, ours)] if peer else ["", "", ""]
        show(label, ours, *beside, command("structured-rl", "analyze", MODEL, "--json"))


def constants():
    header("Model", "One `kinf`", "`K_un`", "`K_lip`", "`K_unstructured`", "`K_sharp`", "`K_kl`")
    for name in "two-cluster:4", "two-cluster:40", "random-lipschitz:40,2,1", "lipschitz-bandit:50":
        mdp, structure = srl.load(name)
        setting = srl.setting(mdp)
        z = setting.suboptimal[0]
        one = call(lambda z=z, s=setting: srl.kinf(s.model, z, s.threshold(z), s.bias).lower)
        names = "K_un", "K_lip", "K_unstructured", "K_sharp", "K_kl"
        show(f"`{name}`", one, *(call(lambda k=k, m=mdp, s=structure: srl.bounds(m, s)[k]) for k in names))


def structured():
    from benchmarks.plain_cutting_planes import plain_bound

    header(
        "Model",
        "The four constants",
        "Plain CVXPY loop",
        "Ours over it",
        "`verify`",
        "Finding over verifying",
        "`analyze --certificate`",
        "`structured-rl-check verify`",
    )
    for name in [f"two-cluster:{s}" for s in (4, 8, 12, 16, 32)] + [f"random-lipschitz:{s},2,1" for s in (8, 16, 32)]:
        model = srl.load(name)
        ours = call(
            lambda model=model: [srl.bounds(*model)[k] for k in ("K_un", "K_lip", "K_unstructured", "K_structured")]
        )
        plain = call(lambda model=model: plain_bound(*model)) if len(model[0].states) <= 16 else None
        finding = command("structured-rl", "analyze", name, "--certificate", PROOF)
        checking = call(lambda model=model: verify(*model, PROOF))
        beside = [plain, f"{ours / plain:.2f}"] if plain else ["", ""]
        show(
            f"`{name}`",
            ours,
            *beside,
            checking,
            ratio(ours, checking),
            finding,
            command("structured-rl-check", "verify", name, PROOF),
        )


def programs():
    header("Covering program, 30 constraints and variables", "Ours", "z3", "Times faster")
    rng = Random(0)
    mdp, structure = srl.load("two-cluster:30")
    setting = srl.setting(mdp)
    rows = [
        {setting.suboptimal.index(z): w for z, w in each.items()}
        for each in srl.feasible_set(mdp, structure).covering.rows
    ]
    cases = {"F_lip of `two-cluster:30`": (list(map(setting.gap, setting.suboptimal)), rows)}
    for label, scale in ("random, two-digit fractions", 99), ("random, 64-bit fractions", 2**64):
        draw = lambda scale=scale: Fraction(rng.randint(1, scale), scale + 1)  # noqa: E731
        cases[label] = (
            [draw() for _ in range(30)],
            [{j: draw() for j in range(30) if i == j or rng.random() < 0.5} for i in range(30)],
        )
    for label, (costs, rows) in cases.items():
        program = LinearProgram(costs, rows, [Fraction(1)] * 30)
        assert minimise(program, propose_basis(program)).value == peers.z3_minimum(program)
        ours = call(lambda program=program: minimise(program, propose_basis(program)).value)
        theirs = call(lambda program=program: peers.z3_minimum(program))
        show(label, ours, theirs, ratio(theirs, ours))


def reading():
    print(flush=True)
    subprocess.run([sys.executable, "-m", "benchmarks.reading"], check=True)


def learners():
    header("Learner", "Model", "Steps", "A step in `simulate`", "`structured-rl simulate`")
    for learner in "del-repaired", "del-un", "del-lip", "del":
        steps = 20_000 if learner == "del-repaired" else 2000
        small, structured = "random:4,2,1", "random-lipschitz:16,2,1"
        for name in {"del": [small], "del-lip": [structured]}.get(learner, [small, structured]):
            model = srl.load(name)
            each = (
                call(lambda m=model, name=learner, t=steps: srl.simulate(*m, learners=[name], steps=t, seeds=1)) / steps
            )
            words = "simulate", name, "--learner", learner, "--steps", steps, "--seeds", 1, "--json"
            show(f"`{learner}`", f"`{name}`", f"{steps:,}", each, command("structured-rl", *words))


def checks():
    from structured_rl_check.conformance import conform

    header("Check", "Python", "Command")
    adapter = peers.EXAMPLES / "adapters" / "numpy_policy_iteration.py"
    show(
        "`conform` on NumPy policy iteration",
        call(lambda: conform(adapter)),
        command("structured-rl-check", "conform", adapter),
    )
    show("`claims`", "", command("structured-rl-check", "claims", "--workers", 1))


SECTIONS = {
    each.__name__: each for each in (startup, reading, solve, constants, structured, programs, learners, checks)
}

if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    warnings.simplefilter("ignore")
    srl.bounds(*srl.load("two-cluster:12")).K_structured  # noqa: B018 (This loads the libraries.)
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
