"""The laws of one pair, and the generator's other choices. They use small fractions, and shrink toward a certain 0."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import TypeAlias

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from structured_rl.exact.distributions import Distribution, bernoulli
from structured_rl.formats.examples.draws import Draws
from structured_rl.spec.kernel import Kernel

Size: TypeAlias = int | tuple[int, int]
"""A count, or the least and the greatest count. A range of actions is drawn afresh for each state."""
RewardLaws: TypeAlias = st.SearchStrategy[Distribution[Fraction]] | None
"""The reward laws. The default is `bernoulli_laws()`."""

_DENOMINATORS = 1, 2, 3, 4, 5, 8, 10
_FRACTIONS = list(dict.fromkeys(Fraction(top, bottom) for bottom in _DENOMINATORS for top in range(bottom + 1)))
_WEIGHTS = 0, 0, 0, 1, 1, 2, 3, 5


class HypothesisDraws(Draws):
    """Hypothesis makes the generator's choices, and so can shrink them.

    Plain functions of these draws cost far less than strategies nested in each other.
    """

    def __init__(self, draw: st.DrawFn, rewards: RewardLaws = None) -> None:
        self.draw = draw
        self.rewards = bernoulli_laws() if rewards is None else rewards

    def integer(self, low: int, high: int) -> int:
        return low if low == high else self.draw(_integers(low, high))

    def size(self, size: Size, least: int = 1) -> int:
        low, high = (size, size) if isinstance(size, int) else size
        if high < max(low, least):
            raise InvalidArgument(f"this kind of model needs a size of at least {least}, which {size} does not allow")
        return self.integer(max(low, least), high)

    def shape(self, states: Size, actions: Size) -> list[int]:
        """The number of actions of each state."""
        return [self.size(actions) for _ in range(self.size(states))]

    def small_row(self, among: Sequence[int]) -> Distribution[int]:
        """Small weights, often 0, on these states. One draw gives them all, as a byte for each."""
        if len(among) > 1:
            weights = [_WEIGHTS[byte % len(_WEIGHTS)] for byte in self.draw(_bytes(len(among)))]
            if any(weights):
                return Distribution(dict(zip(among, weights)))
        return Distribution({among[0]: 1})

    def kernel(self, among: Sequence[int], rewards: RewardLaws = None) -> Kernel:
        return Kernel(self.small_row(among), self.draw(self.rewards if rewards is None else rewards))


@cache
def unit_fractions() -> st.SearchStrategy[Fraction]:
    """Fractions in [0, 1] with denominators up to 10, the simplest first."""
    return st.sampled_from(_FRACTIONS)


@st.composite
def distributions(draw: st.DrawFn, size: int) -> Distribution[int]:
    """Distributions on 0, …, size − 1, often with zeros."""
    return HypothesisDraws(draw).small_row(range(size))


@cache
def bernoulli_laws() -> st.SearchStrategy[Distribution[Fraction]]:
    return st.sampled_from([bernoulli(mean) for mean in _FRACTIONS])


@cache
def reward_laws() -> st.SearchStrategy[Distribution[Fraction]]:
    """Bernoulli laws, and laws on 0, 1/4, 1/2, 3/4 and 1."""
    return bernoulli_laws() | distributions(5).map(_on_quarters)


@st.composite
def kernels(draw: st.DrawFn, states: int, rewards: RewardLaws = None) -> Kernel:
    """Kernels on that many states. Here the default is `reward_laws()`."""
    return HypothesisDraws(draw, reward_laws()).kernel(range(states), rewards)


def _on_quarters(law: Distribution[int]) -> Distribution[Fraction]:
    return Distribution({Fraction(quarters, 4): weight for quarters, weight in law.weights.items()})


@cache
def _integers(low: int, high: int) -> st.SearchStrategy[int]:
    return st.sampled_from(range(low, high + 1))


@cache
def _bytes(count: int) -> st.SearchStrategy[bytes]:
    return st.binary(min_size=count, max_size=count)
