"""Replaying a log through Algorithm 1, to find the steps that it does not allow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from structured_rl.exact.choices import end_components
from structured_rl.exact.rationals import Number
from structured_rl.search.progress import Progress, silent
from structured_rl.simulation.del_learner import DELLearner
from structured_rl.simulation.learners import make_learner
from structured_rl.spec.algorithm import DEL, Decision, log_squared, step
from structured_rl.spec.conformity import conforms
from structured_rl.spec.estimates import Counts
from structured_rl.spec.structure import Structure
from structured_rl_check.conformance.logs import Log, LoggedStep


@dataclass(frozen=True)
class Departure:
    """A step whose action is not among those that we can show to be allowed."""

    step: LoggedStep
    algorithm: DEL
    counts: Counts
    decision: Decision

    @property
    def verdict(self) -> Literal["forbidden", "paper is silent", "undecided"]:
        """Only the first is held against the log."""
        if conforms(self.decision, self.step.action) is None:
            return "undecided"
        is_decided = paper_decides(self.decision) and not has_empty_C(self.counts, self.decision.state)
        return "forbidden" if is_decided else "paper is silent"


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
    for t, logged in enumerate(steps, 1):
        if t % 100 == 0:
            progress(f"step {t:,} of {len(steps):,}")
        if ours.play(logged.state) != logged.action:
            yield from _departure(logged, ours.algorithm, ours.counts, ours.decision(logged.state))
        if t < len(steps):
            ours.update(logged.state, logged.action, logged.reward, steps[t].state)


def _departure(logged: LoggedStep, algorithm: DEL, counts: Counts, decision: Decision) -> Iterator[Departure]:
    """The theorem of a lazy algorithm also covers a step that takes the newest estimates, so either one is allowed."""
    found = [Departure(logged, algorithm, counts, decision)]
    if algorithm.lazy:
        eager = replace(algorithm, lazy=False)
        found.insert(0, Departure(logged, eager, counts, step(eager, counts, decision.state, decision.t)))
    if not any(conforms(each.decision, logged.action) for each in found):
        yield min(found, key=lambda each: each.verdict == "forbidden")


def paper_decides(decision: Decision) -> bool:
    """Whether g + h = B*h has one solution in φ′, up to a constant. Otherwise only rulings 3 and 8 say what to play.

    It has one exactly when the gain is constant and the optimal actions form one end component.
    """
    restriction = decision.restriction
    components = end_components(restriction.model.supports, dict(enumerate(restriction.optimal_actions)))
    return restriction.gain.is_constant and len(list(components)) == 1


def has_empty_C(counts: Counts, x: int) -> bool:
    """Then only ruling 9 defines φ′. It cannot happen to a learner that always obeys Monotonize."""
    return any(max(plays) < log_squared(n) for plays, n in zip(counts.plays, counts.visits(x)))


def allowed_actions(decision: Decision) -> list[int]:
    """Every action that is not proved to depart from Algorithm 1."""
    is_open = not paper_decides(decision)
    return [a for a in range(len(decision.plays)) if is_open or conforms(decision, a) is not False]
