"""Runs of learners on seeds."""

import hashlib
import operator
import os
import pickle
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import IO

from structured_rl.errors import InputError, InvalidModel, InvalidNumber, InvalidStructure, NotApplicable, PastLimit
from structured_rl.exact.distributions import Vector
from structured_rl.exact.rationals import ZERO, Number
from structured_rl.formats.files import writing
from structured_rl.formats.json_models import to_document
from structured_rl.formats.runs import PHASES, Run
from structured_rl.formats.traces import header_line, step_line
from structured_rl.search.policies import require_mdp, solve
from structured_rl.search.progress import Progress, silent
from structured_rl.simulation.base_learner import Agent, Learner
from structured_rl.simulation.del_learner import DELLearner
from structured_rl.simulation.environments import Environment, require_more_than_means
from structured_rl.simulation.executors import InProcess, as_finished, local_workers, open_executor
from structured_rl.simulation.explanations import reasons
from structured_rl.simulation.factories import LabelledFactory, Learners, describe, labelled_factories
from structured_rl.simulation.pickling import can_be_sent, pickled
from structured_rl.simulation.results import Simulation
from structured_rl.simulation.resuming import KeptRuns, digest
from structured_rl.spec.model import MDP
from structured_rl.spec.setting import require_reward_laws
from structured_rl.spec.structure import Structure
from structured_rl.structures.intersection import lipschitz_part, placed_on

DEFAULT_STEPS = 10_000
DEFAULT_SEEDS = 5
MAX_SEEDS = 100_000
MAX_GAP = 10**100
"""Curves and tables are in floats."""
PAPER_LEARNER_PAIRS = 12
"""Past this many pairs, the default runs of the paper's learner would take minutes."""
_ONE_AT_A_TIME = threading.RLock()


def simulate(
    mdp: MDP,
    structure: Structure | None = None,
    *,
    learners: Learners | None = None,
    steps: int = DEFAULT_STEPS,
    seeds: int | Collection[int] = DEFAULT_SEEDS,
    start: int = 0,
    gamma: Number = 1,
    workers: int | None = None,
    executor: Executor | None = None,
    resume: str | os.PathLike[str] | None = None,
    trace: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Simulation:
    """Run each learner on each seed: by default, the paper's simplified learner and `del-repaired`, on local processes.

    Each finished run is kept in the folder `resume`, and reused if a replay agrees. `trace` is a file for every step.
    """
    if executor and workers is not None:
        raise InputError("give a number of local workers or an executor, not both")
    experiment = Experiment(mdp, structure, learners, steps, seeds, start, gamma)
    with nullcontext(executor) if executor else open_executor(workers, jobs=len(experiment.requests)) as chosen:
        return experiment.run(chosen, Path(resume) if resume else None, Path(trace) if trace else None, progress)


def explain(
    mdp: MDP,
    structure: Structure | None = None,
    *,
    learner: str,
    step: int,
    seed: int = 0,
    start: int = 0,
    gamma: Number = 1,
) -> str:
    """Why that step of that run chose its action, in words."""
    (request,) = Experiment(mdp, structure, learner, step, [seed], start, gamma).requests
    return explain_step(request, step, silent)


@dataclass(frozen=True)
class RunRequest:
    """One learner on one seed."""

    mdp: MDP
    structure: Structure | None
    gaps: tuple[Vector, ...] | None
    learner: LabelledFactory
    seed: int
    start: int
    steps: int

    def __reduce__(self) -> tuple[object, ...]:
        """Whatever the executor, the user's closures and modules go along as they are in memory."""
        values = [getattr(self, field.name) for field in fields(self)]
        return _unpickled_request, (pickled(values),)


def _unpickled_request(values: bytes) -> RunRequest:
    return RunRequest(*pickle.loads(values))


class Experiment:
    """The runs that were asked for. Whatever can be refused is, before any starts."""

    def __init__(
        self,
        mdp: MDP,
        structure: Structure | None,
        learners: Learners | None,
        steps: int,
        seeds: int | Collection[int],
        start: int,
        gamma: Number,
    ) -> None:
        require_mdp(mdp)
        if not isinstance(steps, int | Integral) or steps < 1:
            raise InvalidNumber(f"the number of steps must be a positive integer, not {steps!r}")
        if start not in mdp.states:
            raise InvalidModel(f"the start {start!r} is not a state from 0 to {len(mdp.states) - 1}")
        if structure is not None and not isinstance(structure, Structure):
            raise InvalidStructure("the second argument is a structure, such as Lipschitz; give learners as learners=…")
        self.seeds = _seeds(seeds)
        self.mdp = mdp
        self.structure = placed_on(mdp, structure)  # Learners see no names, so they cannot place it themselves.
        self.notes: list[str] = []
        self.learners = labelled_factories(self._defaults() if learners is None else learners, gamma)
        require_more_than_means(mdp)
        if any(learner.is_ours for learner in self.learners):
            try:
                require_reward_laws(mdp)
            except NotApplicable as cause:
                raise NotApplicable(f"DEL needs reward laws on [0, 1], but {cause}") from None

        self.gaps = solve(mdp).gaps
        if self.gaps and max(map(max, self.gaps)) > MAX_GAP:
            raise PastLimit("a simulation needs gaps of at most 1e100: scale the rewards down")
        self.requests: list[RunRequest] = []
        for learner in self.learners:
            first = RunRequest(mdp, self.structure, self.gaps, learner, self.seeds[0], int(start), int(steps))
            with _new_agent(first):  # It refuses a bad option.
                self.requests += [replace(first, seed=seed) for seed in self.seeds]

    def _defaults(self) -> list[str]:
        paper_learner = "del-lip" if lipschitz_part(self.structure) else "del-un"
        if len(self.mdp.pairs) <= PAPER_LEARNER_PAIRS:
            return [paper_learner, "del-repaired"]
        self.notes.append(
            f"{paper_learner} is slow past {PAPER_LEARNER_PAIRS} pairs and this model has {len(self.mdp.pairs):,}, "
            "so it runs only if you name it as a learner"
        )
        return ["del-repaired"]

    def run(self, executor: Executor, folder: Path | None, trace: Path | None, progress: Progress) -> Simulation:
        began = time.monotonic()
        finished: dict[str, dict[int, Run]] = {learner.label: {} for learner in self.learners}
        firsts = self.requests[:: len(self.seeds)]
        kept = self._kept_runs(folder) if folder else {}
        if trace:
            executor = InProcess()
        elif not isinstance(executor, InProcess) and not can_be_sent([self.structure, self.learners]):
            executor = InProcess()
            self.notes.append("the runs used one process, since a learner or its module holds what cannot be pickled")

        def report(*details: str) -> None:
            count = f"{sum(map(len, finished.values()))} of {len(self.requests)} runs finished"
            progress("; ".join([f"{count} after {time.monotonic() - began:.0f} s", *details]))

        def run_all(requests: Sequence[RunRequest], file: IO[bytes] | None = None) -> None:
            here = partial(run_one, progress=report, trace=file)
            function = here if isinstance(executor, InProcess) else _run_on_worker
            for _, run in as_finished(executor, function, requests, report):
                finished[run.learner][run.seed] = run
                if kept:
                    kept[run.learner].keep(run)

        reused: list[Run] = []
        if kept and not trace:
            run_all([replace(one, seed=seed) for one in firsts for seed in kept[one.learner.label].seeds_to_replay])
            for label, runs in finished.items():
                found, note = kept[label].reusable(seed for seed in self.seeds if seed not in runs)
                runs |= {run.seed: run for run in found}
                reused += found
                self.notes += [f"{label} {note}"] if note else []
        with writing(trace) if trace else nullcontext() as file:
            run_all([each for each in self.requests if each.seed not in finished[each.learner.label]], file)

        in_order = [finished[request.learner.label][request.seed] for request in self.requests]
        ignoring = [learner.label for learner in self.learners if learner.ignores(self.structure)]
        return Simulation(in_order, self.mdp, self.structure, self.notes, reused, ignoring, self.requests[0].start)

    def _kept_runs(self, folder: Path) -> dict[str, KeptRuns]:
        conditions = self.structure.conditions(self.mdp) if self.structure else None
        problem = digest([to_document(self.mdp), conditions, self.requests[0].start, self.requests[0].steps])
        return {
            learner.label: KeptRuns(folder, [problem, learner.label, learner.name, learner.options], set(self.seeds))
            for learner in self.learners
        }


def _seeds(seeds: int | Collection[int]) -> list[int]:
    count = len(seeds) if isinstance(seeds, Collection) else seeds
    if not isinstance(count, int | Integral):
        raise InvalidNumber(f"the seeds are a count or a list, not {seeds!r}")
    if count > MAX_SEEDS:
        raise PastLimit(f"one call runs at most {MAX_SEEDS:,} seeds")
    chosen = list(seeds if isinstance(seeds, Collection) else range(seeds))
    if not chosen or not all(isinstance(seed, int | Integral) and 0 <= seed < 2**32 for seed in chosen):
        raise InvalidNumber("at least one seed is needed, and each is an integer from 0 to 2³² − 1")
    return list(dict.fromkeys(map(int, chosen)))


def _run_on_worker(request: RunRequest) -> Run:
    """A worker may be a thread, as on Dask. Other threads would then draw from an outside learner's generators."""
    if request.learner.is_ours or threading.current_thread() is threading.main_thread():
        return run_one(request)
    with local_workers(1) as process:
        return process.submit(run_one, request).result()


def explain_step(request: RunRequest, step: int, progress: Progress) -> str:
    """Replay the run up to that step."""
    with _new_agent(request) as agent:
        x, a = next((x, a) for t, x, a, _, _ in play(request, agent, progress) if t == step)
        said = reasons(agent, x, request.mdp.names)
    title = f"Step {step} of {request.learner.label}, seed {request.seed}: {request.mdp.names.pair((x, a))}."
    return "\n  ".join([title, *said.splitlines()])


def run_one(request: RunRequest, progress: Progress = silent, trace: IO[bytes] | None = None) -> Run:
    began = time.process_time()
    with _new_agent(request) as agent:
        ours = agent if isinstance(agent, Learner) else None
        counts = [[0] * actions for actions in request.mdp.shape]
        phases = Counter[str]()
        actions = hashlib.sha256()
        curve = []
        curve_steps = _curve_steps(request.steps)
        if trace:
            gamma = agent.algorithm.gamma if isinstance(agent, DELLearner) else None
            trace.write(header_line(request.learner.label, request.seed, gamma, request.mdp))
        for t, x, a, reward, y in play(request, agent, progress):
            counts[x][a] += 1
            actions.update(b"%d " % a)
            if ours:
                phases[ours.phase] += 1
            if t in curve_steps and request.gaps is not None:
                curve.append((t, float(_regret(counts, request.gaps))))
            if trace:
                trace.write(step_line(t, x, a, reward, y, ours.trace_fields(x) if ours else {"phase": None}))
        return Run(
            learner=request.learner.label,
            seed=request.seed,
            steps=request.steps,
            regret=None if request.gaps is None else _regret(counts, request.gaps),
            counts=tuple(map(tuple, counts)),
            phases={phase: phases[phase] for phase in PHASES} if ours else None,
            nothing_confusing=ours.nothing_confusing if ours else None,
            undecided=ours.undecided if ours else None,
            curve=tuple(curve),
            seconds=time.process_time() - began,
            replay_digest=actions.hexdigest(),
        )


def play(request: RunRequest, agent: Agent, progress: Progress) -> Iterator[tuple[int, int, int, Fraction, int]]:
    """The number, state, action, reward and next state of each step, before the learner's update."""
    environment = Environment(request.mdp, request.seed)
    ours = agent if isinstance(agent, Learner) else None
    shape = request.mdp.shape
    t, x = 1, request.start
    next_report = 0.0
    try:
        agent.reset(x)
        for t in range(1, request.steps + 1):
            a = operator.index(agent.play(x))
            if not 0 <= a < shape[x]:
                raise ValueError(f"it played {a}, which is not an action of state {x}")
            reward, y = environment.step(x, a)
            yield t, x, a, reward, y
            if ours:
                ours.update(x, a, reward, y)
            else:
                agent.update(x, a, float(reward), y)
            x = y
            if time.monotonic() > next_report:
                next_report = time.monotonic() + 0.5
                progress(f"{request.learner.label} on seed {request.seed} is at step {t:,} of {request.steps:,}")
    except (Exception, SystemExit) as cause:
        # A failure of an outside learner is bad input. One of ours is a bug, and keeps its traceback.
        if request.learner.is_ours or isinstance(cause, InputError):
            raise
        where = f"at step {t} of seed {request.seed}"
        raise InputError(f"{request.learner.label} failed {where}: {describe(cause)}") from cause


def _curve_steps(last: int) -> set[int]:
    """Steps that lie about evenly on a logarithmic axis, and round ones such as 1,000, 2,000 and 5,000."""
    steps = {last} | {digit * 10**power for digit in (1, 2, 5) for power in range(len(str(last)))}
    t = 1
    while t < last:
        steps.add(t)
        t += 1 + t // 4
    return steps


def _regret(counts: list[list[int]], gaps: tuple[Vector, ...]) -> Fraction:
    """Σ N(z) δ(z)."""
    return sum((n * gap for plays, row in zip(counts, gaps) for n, gap in zip(plays, row) if n and gap), ZERO)


@contextmanager
def _new_agent(request: RunRequest) -> Iterator[Agent]:
    """It gets to itself what a process has only once: FLINT's precision, the global generators and standard output."""
    with _ONE_AT_A_TIME, ExitStack() as afterwards:
        if not request.learner.is_ours:
            import numpy as np

            afterwards.callback(random.setstate, random.getstate())
            afterwards.callback(np.random.set_state, np.random.get_state())
            afterwards.enter_context(redirect_stdout(sys.stderr))
            random.seed(request.seed)
            np.random.seed(request.seed)
        yield request.learner.make(request.mdp, request.structure)
