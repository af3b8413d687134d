"""Exact sampling from a model."""

from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import accumulate
from random import Random

from structured_rl.errors import NotApplicable
from structured_rl.exact.distributions import Distribution, Outcome
from structured_rl.reading.rewards import ByNextState, MeanOnly
from structured_rl.spec.model import MDP

_BITS = 53


def require_more_than_means(mdp: MDP) -> None:
    """Paying the mean in place of an unknown law would hide the noise that makes learning hard."""
    for z in mdp.pairs:
        reward = mdp[z].reward
        if isinstance(reward, MeanOnly) and not isinstance(reward, ByNextState):
            raise NotApplicable(
                f"a simulation draws each reward from its law, but {mdp.names.pair(z)} has only a mean "
                f"({reward.cause.partition(':')[0]}). State the law in the model, as {{value: probability}}. For a "
                "file or an environment, you can also say --rewards deterministic, or --rewards bernoulli for means "
                "in [0, 1] (rewards=… when loading)"
            )


class Environment:
    """Each pair draws from a stream of its own, so under one seed its n-th play returns the same to every learner."""

    def __init__(self, mdp: MDP, seed: int) -> None:
        require_more_than_means(mdp)
        self._mdp = mdp
        self._seed = seed
        self._pair_sampler = cache(self._new_pair_sampler)

    def step(self, x: int, a: int) -> tuple[Fraction, int]:
        """A reward and the next state."""
        return self._pair_sampler(x, a)()

    def _new_pair_sampler(self, x: int, a: int) -> Callable[[], tuple[Fraction, int]]:
        kernel = self._mdp[x, a]
        stream = Random(f"{self._seed} {x} {a}")
        draw_next_state = _sampler(kernel.p, stream)
        if isinstance(kernel.reward, Distribution):
            draw_reward = _sampler(kernel.reward, stream)
            return lambda: (draw_reward(), draw_next_state())
        assert isinstance(kernel.reward, ByNextState)
        draw_reward_into = {y: _sampler(law, stream) for y, law in kernel.reward.laws}

        def draw() -> tuple[Fraction, int]:
            y = draw_next_state()
            return draw_reward_into[y](), y

        return draw


def _sampler(law: Distribution[Outcome], stream: Random) -> Callable[[], Outcome]:
    outcomes = sorted(law)
    ends = list(accumulate(law.weights[outcome] for outcome in outcomes))
    return lambda: outcomes[bisect_right(ends, uniform_below(law.total, stream))]


def uniform_below(total: int, stream: Random) -> int:
    """⌊total · U⌋ for a uniform real U, whose digits are drawn until they settle it.

    It uses only `Random.random`, which gives 53 bits, and whose stream Python keeps the same in every version.
    """
    digits = bits = 0
    while True:
        digits = (digits << _BITS) + int(stream.random() * 2**_BITS)
        bits += _BITS
        least = (digits * total) >> bits
        most = ((digits + 1) * total - 1) >> bits
        if least == most:
            return least
