"""Bounds on the gaps and the bias of φ_t(C), in integers, from the policy of the step before.

Floats propose a bias h̃ for the policy f, and times v to reach one state. Integer arithmetic then proves three things.

1. If v ≥ 0 is 0 at one state and v ≥ 1 + P_f v at all others, then f is unichain.
2. The gain of f lies in the range of e = r_f + P_f h̃ − h̃. So h − h̃ has a span of at most 2 max v · span e.
3. If every other action of C loses by more than that, then f alone is optimal, and h is the bias of φ_t(C).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from structured_rl.spec.estimates import Tally

Integers: TypeAlias = NDArray[np.int64]

BITS = 32
UNIT = 1 << BITS
"""A real number u is held as an integer near u · UNIT."""

_MOST = 1 << 61
"""Every product is kept below this, so that nothing overflows."""
_ROUNDS = 20


@dataclass(frozen=True)
class Bracket:
    """Pairs are numbered in the order of `MDP.pairs`. Each gap and each difference of biases is within `error`."""

    optimal: Integers
    """The one optimal pair of each state."""
    others: Integers
    gaps: Integers
    """By pair, before the cut at ζ."""
    bias: Integers
    span: int
    error: int


class Tracker:
    """The counts as arrays, with the policy that was last optimal."""

    def __init__(self, shape: Sequence[int]) -> None:
        states, pairs = len(shape), sum(shape)
        self.first = [sum(shape[:x]) for x in range(states + 1)]
        self.plays = np.zeros(pairs, np.int64)
        self._state = np.repeat(np.arange(states), shape)
        self._next, self._total = np.ones((pairs, states), np.int64), np.full(pairs, states, np.int64)
        self._reward, self._largest = np.zeros(pairs, np.int64), states
        self._allowed = np.ones(pairs, bool)
        self._identity, self._times = np.eye(states), np.zeros(states, np.int64)
        self._proposal: tuple[Integers, int, int] | None = None
        self._adopt(np.array(self.first[:-1]))

    def record(self, x: int, a: int, y: int, tally: Tally) -> None:
        """The pair has led to y, which made this its tally."""
        z = self.first[x] + a
        if tally.plays == 1:
            self._next[z] = 0
        self._next[z, y] = tally.next_states[y]
        self._total[z] = self.plays[z] = tally.plays
        self._reward[z] = (tally.earned.numerator << BITS) // (tally.earned.denominator * tally.plays)
        self._largest = max(self._largest, tally.plays)
        if z == self._policy[x]:
            self._proposal = None

    def allow(self, x: int, actions: Sequence[int]) -> None:
        """Set C(x)."""
        pairs, policy = [self.first[x] + a for a in actions], self._policy.copy()
        self._allowed[self.first[x] : self.first[x + 1]] = False
        self._allowed[pairs] = True
        if policy[x] not in pairs:
            policy[x] = pairs[0]
        self._adopt(policy)

    def bracket(self) -> Bracket | None:
        """None if the proof fails, as it must when there is a tie or several recurrent classes."""
        for _ in range(_ROUNDS):
            if self._proposal is None:
                self._proposal = self._propose()
            if self._proposal is None:
                self._adopt(self._best(self._reward))  # Start afresh at the next step.
                return None
            h, span, longest = self._proposal
            if self._largest * (span + UNIT) > _MOST:
                return None
            values = self._reward + self._next @ h // self._total  # Each is short by less than 2.
            residuals = (own := values[self._policy]) - h
            error = 2 * longest * (_spread(residuals) + 2) + 2
            gaps = own[self._state] - values
            closest = min(gaps[self._rivals].tolist(), default=_MOST)
            if closest >= -error:
                proved = closest > error and 16 * error < UNIT
                return Bracket(self._policy, self._others, gaps, h, span, error) if proved else None
            self._adopt(self._best(values))
        return None

    def _adopt(self, policy: Integers) -> None:
        self._policy, self._others = policy, np.delete(np.arange(len(self.plays)), policy)
        self._rivals = self._others[self._allowed[self._others]]
        self._proposal = None

    def _best(self, values: Integers) -> Integers:
        return np.lexsort((-values, ~self._allowed, self._state))[self.first[:-1]]

    def _propose(self) -> tuple[Integers, int, int] | None:
        """h̃, its span and max v, once v is proved."""
        rows, totals = self._next[self._policy], self._total[self._policy]
        system = self._identity - rows / totals[:, None]
        try:
            if not self._reaches(rows, totals):
                self._times = _hitting_times(system, _MOST // self._largest)
                if not self._reaches(rows, totals):
                    return None
            system[:, 0] = 1  # h(0) = 0, and g takes its place among the unknowns.
            h = np.linalg.solve(system, self._reward[self._policy])
        except np.linalg.LinAlgError:
            return None
        h[0] = 0
        if not sum(map(abs, h.tolist())) < _MOST:
            return None
        bias = h.astype(np.int64)
        return bias, _spread(bias), max(self._times.tolist())

    def _reaches(self, rows: Integers, totals: Integers) -> bool:
        """A state with v = 0 always fails v ≥ 1 + P v, and some state has it. No other may fail."""
        fits = max(self._times.tolist()) * self._largest <= _MOST
        return fits and np.count_nonzero(totals * (self._times - 1) < rows @ self._times) == 1


def _hitting_times(system: NDArray[np.float64], most: int) -> Integers:
    """Four times the expected times to reach the most visited state. The slack lets them serve for many steps."""
    balance, ones = system.T.copy(), np.ones(len(system))
    balance[0] = 1
    home = np.linalg.solve(balance, np.eye(len(system))[0]).argmax()
    stopped = system.copy()
    stopped[:, home] = 0
    stopped[home], stopped[home, home] = 0, 1
    times = np.nan_to_num(np.linalg.solve(stopped, ones)).clip(0, most / 8)
    times[home] = 0
    return np.asarray(np.ceil(4 * times), np.int64)


def _spread(values: Integers) -> int:
    listed: list[int] = values.tolist()
    return max(listed) - min(listed)
