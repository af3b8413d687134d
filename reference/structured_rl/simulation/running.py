"""One learner on one seed."""

import hashlib
import operator
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from structured_rl.errors import InputError, Undecided
from structured_rl.exact.distributions import Vector
from structured_rl.exact.rationals import ZERO
from structured_rl.formats.runs import PHASES, Run
from structured_rl.search.progress import Progress
from structured_rl.simulation.base_learner import Learner
from structured_rl.simulation.del_learner import DELLearner
from structured_rl.simulation.environments import Environment
from structured_rl.simulation.factories import Agent, BadLearner, LabelledFactory, describe
from structured_rl.simulation.processes import call_in_child, can_be_sent
from structured_rl.spec.algorithm import Decision
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure

_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, eq=False)
class RunRequest:
    mdp: MDP
    structure: Structure | None
    gaps: tuple[Vector, ...] | None
    learner: LabelledFactory
    seed: int
    start: int
    steps: int
    replayed_steps: int
    """How many steps go into the run's `replay_digest`."""

    def __str__(self) -> str:
        return f"{self.learner.label} on seed {self.seed}"


Observer: TypeAlias = Callable[[RunRequest, Agent, int, int, int, Fraction, int], None]
"""Sees the request, the learner and (t, x, a, reward, y) at each step, before the learner's update."""


class StepProgress:
    """An observer that says twice a second where its run is."""

    def __init__(self, report: Progress) -> None:
        self._report = report
        self._due = 0.0

    def __call__(self, request: RunRequest, agent: Agent, t: int, *outcome: object) -> None:
        now = time.monotonic()
        if now > self._due:
            self._due = now + 0.5
            self._report(f"{request} is at step {t:,} of {request.steps:,}")


def check_learner(request: RunRequest) -> None:
    """Make the learner once, to refuse a bad name or option."""
    with _shared_state(request):
        request.learner.make(request.mdp, request.structure)


def run_on_worker(request: RunRequest) -> Run:
    """A worker may be a thread, as on Dask. Other threads would then draw from an outside learner's generators."""
    in_a_thread = threading.current_thread() is not threading.main_thread()
    if in_a_thread and not request.learner.is_ours and can_be_sent(request.learner):
        return call_in_child(run_one, request)
    return run_one(request)


def run_one(request: RunRequest, observe: Observer | None = None) -> Run:
    with _shared_state(request):
        began = time.process_time()
        agent = request.learner.make(request.mdp, request.structure)
        ours = agent if isinstance(agent, Learner) else None
        counts = [[0] * actions for actions in request.mdp.shape]
        phases = Counter[str]()
        replay_digest = hashlib.sha256()
        curve = []
        curve_steps = _curve_steps(request.steps)
        for t, x, a in _play(request, agent, observe):
            counts[x][a] += 1
            if ours:
                phases[ours.phase] += 1
            if t <= request.replayed_steps:
                replay_digest.update(b"%d " % a)
            if t == request.replayed_steps and isinstance(agent, DELLearner):
                replay_digest.update(_thresholds(agent.decision(x)))
            if t in curve_steps and request.gaps is not None:
                curve.append((t, float(_regret(counts, request.gaps))))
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
            replay_digest=replay_digest.hexdigest(),
        )


def _play(request: RunRequest, agent: Agent, observe: Observer | None) -> Iterator[tuple[int, int, int]]:
    """The number, state and action of each step, before the learner's update."""
    environment = Environment(request.mdp, request.seed)
    ours = agent if isinstance(agent, Learner) else None
    shape = request.mdp.shape
    t, x = 1, request.start
    try:
        agent.reset(x)
        for t in range(1, request.steps + 1):
            a = operator.index(agent.play(x))
            if not 0 <= a < shape[x]:
                raise ValueError(f"it played {a}, which is not an action of state {x}")
            reward, y = environment.step(x, a)
            if observe:
                observe(request, agent, t, x, a, reward, y)
            yield t, x, a
            if ours:
                ours.update(x, a, reward, y)
            else:
                agent.update(x, a, float(reward), y)
            x = y
    except (Exception, SystemExit) as cause:
        # A failure of an outside learner is bad input. One of ours is a bug, and keeps its traceback.
        if request.learner.is_ours or isinstance(cause, InputError | Undecided):
            raise
        where = f"at step {t} of seed {request.seed}"
        raise BadLearner(f"{request.learner.label} failed {where}: {describe(cause)}") from cause


def _thresholds(decision: Decision) -> bytes:
    """DEL's early actions hardly depend on its formulas, so an edit to one shows sooner in these numbers."""
    rates = decision.eta or {}
    values = [decision.zeta, decision.gamma_t, *(rates[z] for z in sorted(rates))]
    return " ".join(f"{float(value):.9g}" for value in values).encode()


def _curve_steps(last: int) -> set[int]:
    """Steps that lie about evenly on a logarithmic axis."""
    steps = {last}
    t = 1
    while t < last:
        steps.add(t)
        t += 1 + t // 4
    return steps


def _regret(counts: list[list[int]], gaps: tuple[Vector, ...]) -> Fraction:
    """Σ N(z) δ(z)."""
    return sum((n * gap for plays, row in zip(counts, gaps) for n, gap in zip(plays, row) if n and gap), ZERO)


@contextmanager
def _shared_state(request: RunRequest) -> Iterator[None]:
    """Give one run what a process has only once: FLINT's precision, the global generators and standard output."""
    with _ONE_AT_A_TIME:
        if request.learner.is_ours:
            yield
            return
        import numpy as np

        python_state = random.getstate()
        numpy_state = np.random.get_state()
        random.seed(request.seed)
        np.random.seed(request.seed)
        try:
            with redirect_stdout(sys.stderr):
                yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)
