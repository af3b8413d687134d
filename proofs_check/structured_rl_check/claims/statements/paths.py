"""Every history of a short horizon, with its exact probability, under a policy that depends on the history."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import TypeAlias

from hypothesis import strategies as st

from structured_rl.exact.rationals import ONE
from structured_rl.spec.model import MDP, Pair
from structured_rl_check.strategies.histories import Transition

Trajectory: TypeAlias = tuple[Transition, ...]


@dataclass(frozen=True)
class ShortRun:
    """A start, a horizon T, and a policy π ∈ Π that looks up a digest of the whole history in a table."""

    start: int
    horizon: int
    table: Sequence[int]

    def action(self, mdp: MDP, past: Trajectory, x: int) -> int:
        digest = x + sum(t * (1 + step.state + 2 * (step.reward > 0)) for t, step in enumerate(past, 1))
        return self.table[digest % len(self.table)] % len(mdp.actions(x))


def short_runs(mdp: MDP) -> st.SearchStrategy[ShortRun]:
    tables = st.lists(st.integers(0, max(mdp.shape) - 1), min_size=1, max_size=7)
    return st.builds(ShortRun, st.sampled_from(mdp.states), st.integers(1, 3), tables)


def law(mdp: MDP, run: ShortRun) -> dict[Trajectory, Fraction]:
    """The histories of T steps that can occur, with their probabilities."""

    def extend(past: Trajectory, x: int, chance: Fraction) -> Iterator[tuple[Trajectory, Fraction]]:
        if len(past) == run.horizon:
            yield past, chance
            return
        a = run.action(mdp, past, x)
        for reward, q in mdp[x, a].q.items():
            for y, p in mdp[x, a].p.items():
                yield from extend((*past, Transition(x, a, reward, y)), y, chance * q * p)

    return dict(extend((), run.start, ONE))


def likelihood(mdp: MDP, path: Trajectory) -> Fraction:
    return prod((mdp[x, a].q[reward] * mdp[x, a].p[y] for x, a, reward, y in path), start=ONE)


def expected_plays(paths: Mapping[Trajectory, Fraction]) -> dict[Pair, Fraction]:
    """E[N_T(x, a)]."""
    plays: dict[Pair, Fraction] = defaultdict(Fraction)
    for path, chance in paths.items():
        for x, a, _, _ in path:
            plays[x, a] += chance
    return plays
