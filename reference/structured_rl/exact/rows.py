"""From probabilities as people write them to a distribution."""

from collections.abc import Iterable
from fractions import Fraction

from structured_rl.exact.distributions import Distribution, Outcome, over_common_denominator
from structured_rl.exact.errors import InvalidDistribution
from structured_rl.exact.rationals import rational, short_text


def distribution(outcomes: Iterable[Outcome], probabilities: Iterable[object]) -> Distribution[Outcome]:
    weights, denominator = over_common_denominator(map(rational, probabilities))
    if (least := min(weights, default=0)) < 0:
        raise InvalidDistribution(f"the probability {short_text(Fraction(least, denominator))} is negative")
    if sum(weights) != denominator:
        raise InvalidDistribution(f"the probabilities sum to {short_text(Fraction(sum(weights), denominator))}, not 1")
    return Distribution(dict(zip(outcomes, weights)))
