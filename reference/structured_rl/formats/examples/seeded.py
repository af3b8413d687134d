"""The built-in random models. A seed gives the same model in every release."""

from collections.abc import Sequence
from fractions import Fraction

from structured_rl.errors import InvalidModel
from structured_rl.exact.distributions import Distribution, bernoulli, mixture
from structured_rl.exact.rationals import ZERO
from structured_rl.formats.examples.draws import Draws
from structured_rl.mdp import MDP
from structured_rl.spec.kernel import Kernel
from structured_rl.structures.lipschitz import Lipschitz


def random_ergodic(states: int = 5, actions: int = 2, seed: int = 0) -> MDP:
    """Every transition is possible, and the means are multiples of 1/100."""
    _require_size(states, actions)
    draws = Draws(seed)

    def kernel() -> Kernel:
        p = draws.weighted_row(range(states), 20)
        return Kernel(p, bernoulli(Fraction(draws.integer(1, 99), 100)))

    return MDP.of([kernel() for _ in range(actions)] for _ in range(states))


def random_lipschitz(states: int = 8, actions: int = 2, seed: int = 0) -> tuple[MDP, Lipschitz]:
    """States at random places in [0, 1]. Each action's kernel moves linearly between three random ones."""
    _require_size(states, actions)
    draws = Draws(seed)
    places = [Fraction(draws.integer(0, 99) + 100 * x, 100 * states) for x in range(states)]

    def knot() -> Kernel:
        p = Distribution({y: draws.integer(1, 10) ** 2 for y in range(states)})
        return Kernel(p, bernoulli(Fraction(draws.integer(10, 90), 100)))

    knots = [[knot() for _ in range(3)] for _ in range(actions)]
    mdp = MDP.of([_interpolated(knots[a], place) for a in range(actions)] for place in places)
    steepest, _ = Lipschitz(places, range(actions), 0, 0).least_constants(mdp)
    assert isinstance(steepest, Fraction)
    return mdp, Lipschitz(places, range(actions), Fraction(int(steepest * 11) + 1, 10), 2)


def _interpolated(knots: Sequence[Kernel], place: Fraction) -> Kernel:
    """The kernel at this place, when the knots stand at 0, 1/2 and 1. Its probabilities are cut short."""
    shares = [max(1 - abs(2 * place - k), ZERO) for k in range(3)]
    p = mixture(zip(shares, (knot.p for knot in knots)))
    q = mixture(zip(shares, (knot.q for knot in knots)))
    units = 10**4 * len(p)
    return Kernel(Distribution({y: int(chance * units) for y, chance in p.items()}), q)


def _require_size(states: int, actions: int) -> None:
    if states < 1 or actions < 1:
        raise InvalidModel("a model needs at least one state and one action")
