"""Section 3: the long run of a Markov chain P, which may be periodic or have several recurrent classes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.graphs import closed_components
from structured_rl.exact.linear_systems import Equation, solve_system
from structured_rl.exact.rationals import ZERO

_GAIN = -1  # The name of the unknown g, beside those of the states.


@dataclass(frozen=True)
class Chain:
    rows: tuple[Distribution[int], ...]

    @cached_property
    def recurrent_classes(self) -> list[frozenset[int]]:
        return closed_components(dict(enumerate(self.rows)))

    @property
    def is_irreducible(self) -> bool:
        return len(self.recurrent_classes[0]) == len(self.rows)


def stationary_distributions(chain: Chain) -> tuple[Vector, ...]:
    """For each recurrent class, the μ on it with μP = μ. Every stationary distribution is a mixture of these."""
    return tuple(_stationary_on(chain, states) for states in chain.recurrent_classes)


def poisson(chain: Chain, r: Vector) -> tuple[Vector, Vector]:
    """The g and h with (I − P)g = 0 and g + (I − P)h = r, where h is 0 at the first state of each recurrent class."""
    g: dict[int, Fraction] = {}
    h: dict[int, Fraction] = {}
    for states in chain.recurrent_classes:
        first, *others = sorted(states)
        solution = solve_system([_equation(chain, x, r[x], gain=1) for x in states], [_GAIN, *others])
        g |= dict.fromkeys(states, solution.pop(_GAIN))
        h |= solution | {first: ZERO}
    transient = [x for x in range(len(r)) if x not in g]
    if not transient:
        return Vector([g[x] for x in range(len(r))]), Vector([h[x] for x in range(len(r))])
    gain = _extend(chain, g, dict.fromkeys(transient, ZERO))
    return gain, _extend(chain, h, {x: r[x] - gain[x] for x in transient})


def _extend(chain: Chain, recurrent: Mapping[int, Fraction], income: Mapping[int, Fraction]) -> Vector:
    """The v with (I − P)v = income on the transient states, given v on the recurrent ones."""
    known = Vector(recurrent.get(x, ZERO) for x in range(len(chain.rows)))
    solution = solve_system([_equation(chain, x, income[x] + chain.rows[x] @ known) for x in income], income)
    return Vector(solution.get(x, value) for x, value in enumerate(known))


def _equation(chain: Chain, x: int, constant: Fraction, gain: int = 0) -> Equation[int]:
    """gain · g + v(x) − p(·|x)·v = constant, multiplied by the denominator of p."""
    p = chain.rows[x]
    terms = {y: -weight for y, weight in p.weights.items()}
    terms[x] = terms.get(x, 0) + p.total
    terms[_GAIN] = gain * p.total
    return terms, constant * p.total


def _stationary_on(chain: Chain, states: Collection[int]) -> Vector:
    """One balance equation is redundant, and Σ μ = 1 takes its place."""
    balance: list[Equation[int]] = [
        ({x: chain.rows[x][y] - (x == y) for x in states if x == y or y in chain.rows[x]}, 0) for y in states
    ]
    mu = solve_system([*balance[1:], (dict.fromkeys(states, 1), 1)], states)
    return Vector(mu.get(x, ZERO) for x in range(len(chain.rows)))
