"""The random choices from which every random model is built."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from random import Random
from typing import TypeVar

from structured_rl.exact.distributions import Distribution

Item = TypeVar("Item")


class Draws:
    """A seed fixes every choice for good: they use only `Random.random`, whose stream Python never changes.

    Every choice goes through `integer`, so a subclass may take them from elsewhere.
    """

    def __init__(self, seed: int | str) -> None:
        self._random = Random(seed)

    def integer(self, low: int, high: int) -> int:
        """From low to high, both included."""
        return low + int(self._random.random() * (high - low + 1))

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.integer(0, len(items) - 1)]

    def sample(self, items: Iterable[Item], count: int) -> list[Item]:
        """That many different items, in a random order."""
        remaining = list(items)
        return [remaining.pop(self.integer(0, len(remaining) - 1)) for _ in range(count)]

    def mean(self) -> Fraction:
        """A multiple of 1/64, strictly between 0 and 1."""
        return Fraction(self.integer(1, 60), 64)

    def weighted_row(self, support: Iterable[int], heaviest: int) -> Distribution[int]:
        """Probabilities proportional to a weight from 1 to `heaviest` on each state of the support."""
        return Distribution({y: self.integer(1, heaviest) for y in support})

    def row(self, support: Sequence[int], units: int = 32) -> Distribution[int]:
        """A positive multiple of 1/units on each state of the support."""
        spare = units - len(support)
        cuts = sorted(self.integer(0, spare) for _ in support[1:])
        parts = [high - low + 1 for low, high in zip([0, *cuts], [*cuts, spare])]
        return Distribution(dict(zip(support, parts)))

    def sparse_row(self, among: Sequence[int]) -> Distribution[int]:
        """Multiples of 1/8 on one or two of these states."""
        support = {self.choice(among) for _ in range(self.integer(1, 2))}
        return self.row(sorted(support), 8)
