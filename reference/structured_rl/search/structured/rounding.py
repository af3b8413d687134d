"""From a floating-point step to a rational model that meets a system exactly."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from structured_rl.exact.distributions import over_common_denominator
from structured_rl.exact.linear_systems import echelon_form
from structured_rl.exact.products import sum_of_products
from structured_rl.search.conic import Array
from structured_rl.search.structured.scaling import FloatSystem
from structured_rl.search.structured.systems import Row, System
from structured_rl.witness.proofs import Alternative

_CONSTANT = -1
"""The index that stands for the constant term of an equation."""

_NOISE = 1e-13
_NOISE_AT_ZEROS = 1e-8
"""In units: the solver leaves steps this small where the exact answer is 0, and larger ones where φ is 0."""


class Rounding:
    """Rounds the free coordinates, solves the equations for the rest, and mixes toward an inner point as needed."""

    def __init__(self, floats: FloatSystem, equations: Sequence[Row], inner: Array) -> None:
        system = floats.system
        self.floats = floats
        self.inner = self._without_noise(inner, _NOISE_AT_ZEROS)
        self._dependent = _solve_for_largest(system, equations, floats.base + inner)
        self._laws = [(own, *over_common_denominator(system.base[i] for i in own)) for own in system.laws.values()]

    def near(self, step: Array, detour: float = math.inf) -> Alternative | None:
        """A model near the step. None if the mixing would move it by more than `detour` units."""
        distance = float(np.abs((self.inner - step) / self.floats.scales).max(initial=0)) / self.floats.unit_near(step)
        most = min(1, detour / distance) if distance else 1
        sparse = self._without_noise(step, _NOISE_AT_ZEROS)
        # Beside the tail of a narrow kernel, a tiny step at a zero is no noise, and removing it breaks a constraint.
        faithful = self._without_noise(step, _NOISE)
        return self._mixed(sparse, min(most, 1e-8)) or self._mixed(faithful, most) or self._mixed(sparse, most)

    def exactly(self, step: Array) -> Alternative | None:
        """The model at this step, rounded to multiples of 2^-bits, if it meets the system."""
        bits = 50 - math.frexp(min(1, self.floats.unit_near(step)) * self.floats.finest_scale)[1]
        multiples: list[Fraction | int] = [int(k) for k in np.rint(np.ldexp(step, bits)).tolist()]
        multiples.append(1 << bits)  # At the index _CONSTANT.
        for i, terms in self._dependent.items():
            multiples[i] = sum_of_products((k, multiples[j]) for j, k in terms.items())
        masses = [
            (weight << bits) + multiples[i] * total
            for variables, weights, total in self._laws
            for i, weight in zip(variables, weights)
        ]
        return self.floats.system.alternative(masses)

    def _mixed(self, step: Array, most: float) -> Alternative | None:
        """The step, with as small a share of the inner point as makes it meet the system, up to `most`."""
        share = 2 * self._share_needed(step)
        while share < most:
            if alternative := self.exactly((1 - share) * step + share * self.inner):
                return alternative
            share *= 8
        return None

    def _share_needed(self, step: Array) -> float:
        """About how much of the inner point must be mixed into a step to cure its rounding errors."""
        unit = self.floats.unit_near(step)
        excess = _NOISE * unit - self.floats.slack(step)
        spare = self.floats.slack(self.inner)
        curable = (excess > 0) & (spare > 5e-6 * unit)
        shares = excess[curable] / (excess[curable] + spare[curable])
        return float(shares.max(initial=1e-15 * unit))

    def _without_noise(self, step: Array, at_zeros: float) -> Array:
        """The step with 0 for what is too small, and with no outcome of φ pushed down to 0 by noise."""
        floats = self.floats
        unit = floats.unit_near(step) * floats.scales
        is_zero = floats.base == 0
        is_zero[floats.system.probabilities :] = False
        noise = (np.abs(step) < _NOISE * unit) | (is_zero & (step < at_zeros * unit))
        cleaned = np.where(noise, 0.0, step)
        lowest = np.minimum(0, _NOISE * unit - floats.base)
        cleaned[floats.rare] = np.maximum(cleaned, lowest)[floats.rare]
        return cleaned


def _solve_for_largest(system: System, equations: Sequence[Row], sizes: Array) -> dict[int, dict[int, Fraction]]:
    """Some coordinates in terms of the others. They absorb the others' rounding, so they should be far from 0."""
    unknowns = dict.fromkeys(i for row in equations for i in row.terms)
    order = sorted(unknowns, key=lambda i: (i < system.probabilities, -sizes[i]))
    rows = [{i: Fraction(k) for i, k in row.terms.items()} | {_CONSTANT: -row.room} for row in equations]
    return {i: terms for i, terms in echelon_form(rows, [*order, _CONSTANT]).items() if i != _CONSTANT}
