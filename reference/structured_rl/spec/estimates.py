"""Section 5: the counts N_t, and the estimated MDP φ_t."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from structured_rl.exact.distributions import Distribution, Outcome, bernoulli
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Correspondence, Pair, Table


@dataclass(frozen=True)
class Tally:
    """What N(x, a) plays of one pair have returned."""

    plays: int = 0
    earned: Fraction = ZERO
    next_states: Mapping[int, int] = field(default_factory=dict)
    rewards: Mapping[Fraction, int] | None = field(default_factory=dict)
    """None for a learner that uses only the mean. The law is then taken to be Bernoulli."""
    earlier: "Tally | None" = field(default=None, compare=False, repr=False)
    """Not in the paper: the tally as it was when N(x, a) was last a power of two, unless that is now."""

    def after(self, reward: Fraction, y: int) -> "Tally":
        plays = self.plays + 1
        rewards = None if self.rewards is None else _one_more(self.rewards, reward)
        earlier = None if plays.bit_count() == 1 else self.earlier or self
        return Tally(plays, self.earned + reward, _one_more(self.next_states, y), rewards, earlier)

    @cached_property
    def kernel(self) -> Kernel:
        """The empirical laws of a pair that has been played."""
        q = Distribution(self.rewards) if self.rewards else bernoulli(self.earned / self.plays)
        return Kernel(Distribution(self.next_states), q)


@dataclass(frozen=True)
class Counts:
    """All that DEL remembers."""

    tallies: Table[Tally]

    @classmethod
    def start(cls, shape: Sequence[int], means_only: bool = False) -> "Counts":
        """No plays yet, given the number of actions of each state."""
        return cls(tuple((Tally(rewards=None if means_only else {}),) * actions for actions in shape))

    def after(self, x: int, a: int, reward: Fraction, y: int) -> "Counts":
        """The counts once the pair (x, a) has paid this reward and led to y."""
        row = list(self.tallies[x])
        row[a] = row[a].after(reward, y)
        return Counts((*self.tallies[:x], tuple(row), *self.tallies[x + 1 :]))

    def lagging(self, C: Correspondence) -> "Counts":
        """Not in the paper: the same counts, with the earlier tally at each pair of C."""
        rows = [list(row) for row in self.tallies]
        for row, actions in zip(rows, C):
            for a in actions:
                row[a] = row[a].earlier or row[a]
        return Counts(tuple(map(tuple, rows)))

    @cached_property
    def plays(self) -> Table[int]:
        """N_t(x, a)."""
        return tuple([tuple([tally.plays for tally in row]) for row in self.tallies])

    @cached_property
    def unplayed(self) -> Kernel:
        """The estimate of a pair before its first play: p_1(y|x, a) = 1/|S| and r_1(x, a) = 0."""
        return Kernel(Distribution(dict.fromkeys(range(len(self.tallies)), 1)), bernoulli(ZERO))

    @property
    def plays_by_pair(self) -> Mapping[Pair, Fraction]:
        """The same numbers, in the form of rates."""
        return {(x, a): Fraction(n) for x, row in enumerate(self.plays) for a, n in enumerate(row)}

    def visits(self, current: int) -> tuple[int, ...]:
        """N_t(x), which counts the current visit (ruling 7)."""
        return tuple(sum(row) + (x == current) for x, row in enumerate(self.plays))


def empirical_model(counts: Counts) -> MDP:
    """φ_t."""
    return MDP.of([tally.kernel if tally.plays else counts.unplayed for tally in row] for row in counts.tallies)


def _one_more(seen: Mapping[Outcome, int], outcome: Outcome) -> dict[Outcome, int]:
    return {**seen, outcome: seen.get(outcome, 0) + 1}
