"""Minimise Σ η KL over the models that meet one system: find a model, and multipliers that prove it nearly closest."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import cast

import numpy as np

from structured_rl.exact.infinity import INFINITY
from structured_rl.search.conic import Array
from structured_rl.search.structured import newton
from structured_rl.search.structured.arguments import completed
from structured_rl.search.structured.faces import Face, exact_face, nearest_point
from structured_rl.search.structured.rounding import Rounding
from structured_rl.search.structured.scaling import FloatSystem
from structured_rl.search.structured.systems import Law, System
from structured_rl.spec.covering import Rates
from structured_rl.spec.structure import Condition
from structured_rl.witness.proofs import Alternative, Multipliers


class ConvexProgram:
    """It is solved for one η after another, each time from the last solution."""

    def __init__(self, system: System, conditions: Sequence[Condition]) -> None:
        self.system = system
        self.conditions = conditions
        self.floats = FloatSystem(system)
        self.multipliers: Multipliers | None = None
        """Those of the last solution, or those that prove that the system has no model."""
        self.is_empty = False
        self.value = math.inf
        """About Σ η KL at the last solution."""
        self._step: Array | None = None
        self._solved_for: Rates | None = None
        self._face: Face | None = None
        self._rounding: Rounding | None = None
        self._inner_model: Alternative | None = None

    def steps(self) -> dict[Law, Array]:
        """The last solution, at the laws that it moves."""
        if self._step is None:
            return {}
        steps = {law: self._step[own] for law, own in self.system.laws.items()}
        noise = 1e-6 * self.floats.unit_near(self._step) * self.floats.finest_scale
        return {law: step for law, step in steps.items() if np.abs(step).max() > noise}

    def solve(self, eta: Rates, accuracy: float, hint: Mapping[Law, Array], hasty: bool) -> None:
        """Find the minimum in floats, and its multipliers. The hint holds the `steps` of a similar program.

        A hasty solver looks for an inner model only if floats fail without one.
        """
        if not hasty:
            self._find_inner_model(eta)
        if self.is_empty or eta is self._solved_for:
            return
        start = self._first_start(hint) if self._step is None else self._step
        found, value = newton.minimise(self.floats, {z: float(rate) for z, rate in eta.items()}, start, accuracy)
        self._solved_for = None if found.step is None else eta
        if found.step is not None:
            self.multipliers = self._multipliers(found.duals)
            self._step = found.step
            self.value = value
        elif hasty and self._rounding is None:
            self.solve(eta, accuracy, hint, hasty=False)

    def model(self, eta: Rates) -> Alternative | None:
        """A model near the last minimum, if the system has any."""
        self._find_inner_model(eta)
        if self._rounding is None:
            return None
        if self._step is None or eta is not self._solved_for:
            return self._inner_model
        if self._face is None:
            if alternative := self._rounding.near(self._step):
                return alternative
            self._find_exact_face()
        return self._rounded_on_face(self._step)

    def _first_start(self, hint: Mapping[Law, Array]) -> Array:
        start = self._rounding.inner.copy() if self._rounding else np.zeros(len(self.floats.base))
        for law, own in self.system.laws.items():
            if law in hint and len(hint[law]) == len(own):
                start[own] = hint[law]
        return start

    def _rounded_on_face(self, step: Array) -> Alternative | None:
        if self._rounding is None or self._face is None:
            return None
        if alternative := self._rounding.near(step, detour=1e-8):
            return alternative
        share = Fraction(1e-12 * min(1, self.floats.unit) * self.floats.finest_scale)
        return self.system.alternative(nearest_point(self.system, self._face, step.tolist(), share))

    def _find_inner_model(self, eta: Rates) -> None:
        """Floating point settles the clear cases. Ties and hidden equalities need the exact program."""
        if self._rounding or self.is_empty:
            return
        system = self.system
        guess = newton.inner_point(self.floats)
        if guess.step is not None:
            self._rounding = Rounding(self.floats, [row for row in system.rows if row.equality], guess.step)
            self._inner_model = self._rounding.exactly(self._rounding.inner)
            if self._inner_model:
                return
        else:
            refutation = self._multipliers(guess.duals)
            bound, _ = completed(system.setting, self.conditions, system.target, eta, refutation)
            if bound is INFINITY:
                self.multipliers = refutation
                self.is_empty = True
                return
        self._find_exact_face()

    def _find_exact_face(self) -> None:
        face = exact_face(self.system)
        if isinstance(face, Multipliers):
            self.multipliers = face
            self._rounding = None
            self.is_empty = True
            return
        inner = np.array([float(value - base) for value, base in zip(face.point, self.system.base)])
        self._face = face
        self._rounding = Rounding(self.floats, face.equations, inner)
        self._inner_model = self.system.alternative(face.point)

    def _multipliers(self, duals: Array) -> Multipliers:
        """Without the noise that the solver leaves on slack rows. A float is an exact ratio, just as a Fraction is."""
        cleaned = np.where(np.abs(duals) > 1e-15 * duals[0], duals, 0)
        return self.system.multipliers(cast(list[Fraction], cleaned.tolist()))
