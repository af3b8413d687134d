"""Replaying a log through Algorithm 1, to find the steps that it does not allow."""

from collections.abc import Iterator
from dataclasses import dataclass

from structured_rl.exact.rationals import Number
from structured_rl.search.progress import Progress, silent
from structured_rl.simulation.del_learner import DELLearner
from structured_rl.simulation.learners import make_learner
from structured_rl.spec.algorithm import Decision
from structured_rl.spec.conformity import conforms
from structured_rl.spec.optimality import solve
from structured_rl.spec.policies import evaluate
from structured_rl.spec.structure import Structure
from structured_rl_check.conformance.logs import Log, LoggedStep
from structured_rl_check.conformance.operations.del_steps import restricted_model


@dataclass(frozen=True)
class Departure:
    """A step whose action is not among those that we can show to be allowed."""

    step: LoggedStep
    decision: Decision
    verdict: str
    """Either "forbidden", or else "paper is silent" or "undecided", which are not held against the log."""


def departures(
    log: Log,
    learner: str,
    structure: Structure | None = None,
    gamma: Number | None = None,
    zeta: Number | None = None,
    progress: Progress = silent,
) -> Iterator[Departure]:
    """Each step is judged on the log's own past, so one departure does not cause the next."""
    steps, gamma = log.steps, (log.header.gamma or 1) if gamma is None else gamma
    ours = make_learner(learner, len(log.shape), log.shape, gamma, structure, zeta)
    assert isinstance(ours, DELLearner)
    for t, step in enumerate(steps, 1):
        if t % 100 == 0:
            progress(f"step {t:,} of {len(steps):,}")
        if ours.play(step.state) != step.action:
            decision = ours.decision(step.state)
            if (allowed := conforms(decision, step.action)) is not True:
                verdict = "undecided" if allowed is None else "paper is silent" if _is_open(decision) else "forbidden"
                yield Departure(step, decision, verdict)
        if t < len(steps):
            ours.update(step.state, step.action, step.reward, steps[t].state)


def _is_open(decision: Decision) -> bool:
    """With several recurrent classes in φ′ the paper fixes no bias, and only ruling 8 says what to play."""
    restricted = restricted_model(decision)
    return len(evaluate(restricted, solve(restricted).policy).chain.recurrent_classes) > 1
