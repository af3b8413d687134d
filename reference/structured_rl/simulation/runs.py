"""Several learners on several seeds."""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path

from structured_rl.errors import InputError, InvalidModel, InvalidNumber, InvalidStructure, NotApplicable, PastLimit
from structured_rl.exact.rationals import Number, rational
from structured_rl.formats.runs import Run
from structured_rl.search.policies import require_mdp, solve
from structured_rl.search.progress import Progress, silent
from structured_rl.simulation.environments import require_more_than_means
from structured_rl.simulation.executors import InProcess, as_finished, open_executor
from structured_rl.simulation.explanations import explain_step
from structured_rl.simulation.factories import LabelledFactory, Learners, labelled_factories
from structured_rl.simulation.processes import can_be_sent
from structured_rl.simulation.results import Simulation as Simulation
from structured_rl.simulation.resuming import KeptRuns, steps_to_replay
from structured_rl.simulation.running import RunRequest, StepProgress, check_learner, run_on_worker, run_one
from structured_rl.simulation.steps import ALGORITHM_1
from structured_rl.simulation.tracing import traced_runs
from structured_rl.spec.model import MDP
from structured_rl.spec.setting import require_reward_laws
from structured_rl.spec.structure import Structure
from structured_rl.structures.general import lipschitz_part, placed_on

DEFAULT_STEPS = 10_000
DEFAULT_SEEDS = 5
MAX_SEEDS = 100_000
MAX_GAP = 10**100
"""Curves and tables are in floats."""
PAPER_LEARNER_PAIRS = 12
"""Past this many pairs, the default runs of the paper's learner would take minutes."""


def simulate(
    mdp: MDP,
    structure: Structure | None = None,
    *,
    learners: Learners | None = None,
    steps: int = DEFAULT_STEPS,
    seeds: int | Collection[int] = DEFAULT_SEEDS,
    start: int = 0,
    gamma: Number = 1,
    executor: Executor | None = None,
    resume: str | os.PathLike[str] | None = None,
    trace: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Simulation:
    """Run each learner on each seed: by default, the paper's simplified learner and `del-repaired`, on local processes.

    Each finished run is kept in the folder `resume`, and reused if a replay agrees. `trace` is a file for every step.
    """
    experiment = Experiment(mdp, structure, learners, steps, seeds, start, gamma)
    in_this_process = trace or not can_be_sent([structure, experiment.learners])
    jobs = 1 if in_this_process else len(experiment.requests)
    with nullcontext(executor) if executor else open_executor(jobs=jobs) as chosen:
        return experiment.run(chosen, Path(resume) if resume else None, Path(trace) if trace else None, progress)


def explain(
    mdp: MDP, structure: Structure | None = None, *, learner: str, step: int, seed: int = 0, start: int = 0
) -> str:
    """Why that step of that run chose its action, in words."""
    (request,) = Experiment(mdp, structure, learner, step, [seed], start, 1).requests
    return explain_step(request, step, silent)


class Experiment:
    """The runs that were asked for, and those that have finished. Whatever can be refused is, before any starts."""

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
        chosen_seeds = _seeds(seeds)
        self.mdp = mdp
        self.structure = placed_on(mdp, structure)  # Learners see no names, so they cannot place it themselves.
        self.notes: list[str] = []
        self.learners = _with_gamma(labelled_factories(self._defaults() if learners is None else learners), gamma)
        require_more_than_means(mdp)
        if any(learner.is_ours for learner in self.learners):
            _require_the_papers_rewards(mdp)

        self.gaps = solve(mdp).gaps
        if self.gaps and max(map(max, self.gaps)) > MAX_GAP:
            raise PastLimit("a simulation needs gaps of at most 1e100: scale the rewards down")
        self.requests: list[RunRequest] = []
        steps = int(steps)
        replayed = steps_to_replay(steps)
        for learner in self.learners:
            first = RunRequest(mdp, self.structure, self.gaps, learner, chosen_seeds[0], int(start), steps, replayed)
            check_learner(first)
            self.requests += [replace(first, seed=seed) for seed in chosen_seeds]
        self.finished: dict[RunRequest, Run] = {}

    def _defaults(self) -> list[str]:
        paper_learner = "del-lip" if lipschitz_part(self.structure) else "del-un"
        if len(self.mdp.pairs) <= PAPER_LEARNER_PAIRS:
            return [paper_learner, "del-repaired"]
        self.notes.append(
            f"{paper_learner} is slow past {PAPER_LEARNER_PAIRS} pairs and this model has {len(self.mdp.pairs):,}, "
            "so it runs only if you name it as a learner"
        )
        return ["del-repaired"]

    def run(
        self, executor: Executor, folder: Path | None, trace: Path | None, progress: Progress, warn: Progress = silent
    ) -> Simulation:
        """`warn` hears what was reused from the folder, before the other runs start."""
        began = time.monotonic()

        def report(*details: str) -> None:
            count = f"{len(self.finished)} of {len(self.requests)} runs finished after {time.monotonic() - began:.0f} s"
            progress("; ".join([count, *details]))

        def run_all(requests: Iterable[RunRequest]) -> Iterator[tuple[RunRequest, Run]]:
            if isinstance(executor, InProcess):
                return as_finished(executor, partial(run_one, observe=StepProgress(report)), requests)
            return as_finished(executor, run_on_worker, requests, report)

        kept = KeptRuns(folder, self.requests) if folder else None
        if kept and not trace:
            self.finished = kept.reusable(run_all, warn)
        left = [request for request in self.requests if request not in self.finished]
        for request, run in traced_runs(left, trace, StepProgress(report)) if trace else run_all(left):
            if kept:
                kept.keep(request, run)
            self.finished[request] = run
        runs = [self.finished[request] for request in self.requests]
        return Simulation(runs, self.mdp, self.structure, self.notes)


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


def _with_gamma(learners: Sequence[LabelledFactory], gamma: Number) -> Sequence[LabelledFactory]:
    """γ goes to each of the paper's learners that has none of its own."""
    if rational(gamma) == 1:
        return learners
    takers = [learner for learner in learners if learner.source in ALGORITHM_1 and "gamma" not in learner.options]
    if not takers:
        labels = ", ".join(learner.label for learner in learners)
        raise InputError(f"γ is for {', '.join(ALGORITHM_1)} with no γ of their own, so it would not change {labels}")
    return [
        replace(learner, options={**learner.options, "gamma": gamma}) if learner in takers else learner
        for learner in learners
    ]


def _require_the_papers_rewards(mdp: MDP) -> None:
    try:
        require_reward_laws(mdp)
    except NotApplicable as cause:
        raise NotApplicable(f"DEL needs reward laws on [0, 1], but {cause}") from None
