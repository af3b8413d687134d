"""A constant as it is reported: the interval that a proof establishes, with the rates and models of that proof."""

from collections.abc import Sequence
from fractions import Fraction

from structured_rl.exact.comparisons import Comparable
from structured_rl.exact.distributions import Vector
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.intervals import NARROW, Interval
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.covering import cost
from structured_rl.spec.model import MDP, Pair, Table
from structured_rl.witness.constants import check_constant
from structured_rl.witness.problem import Constant, Problem
from structured_rl.witness.proofs import Alternative, CoveringProof, FlowProof, Proof

ROUNDING_GAP = Fraction(1, 10**7)
"""Numbers that were rounded to single precision can split a tie by this much."""


class Bound(Interval):
    """lower ≤ K ≤ upper. The two are equal when K is known exactly. Making one checks its proof."""

    def __init__(self, problem: Problem, name: Constant, proof: Proof) -> None:
        lower, upper = check_constant(problem, name, proof)
        super().__init__(lower, upper)
        self.problem, self.name, self.proof = problem, name, proof

    def rate(self, z: Pair) -> Fraction | Infinity:
        """η(z). Optimal pairs cost nothing, and have the rate ∞. A state that is left out is not explored."""
        if z[0] not in self.problem.communicating.states:
            return ZERO
        if self.problem.setting.is_optimal(z):
            return INFINITY
        return self._finite_rate(z)

    def share(self, z: Pair) -> Fraction:
        """The part of the upper end that a suboptimal pair costs."""
        paid = cost(self.problem.setting, {z: self._finite_rate(z)})
        return paid / self.upper if paid else ZERO

    def is_negligible(self, z: Pair) -> bool:
        """A search leaves a trace of exploration where the rate would be 0. It costs less than the width."""
        rate = self._finite_rate(z)
        if isinstance(self.proof, CoveringProof):
            return rate == 0
        paid = cost(self.problem.setting, {z: rate}) or rate
        return paid <= self.upper * min(self.width, NARROW)

    @property
    def rates(self) -> Table[Fraction | Infinity]:
        """η by state and action: feasible, with Σ η δ = upper."""
        return self.problem.mdp.table(self.rate)

    @property
    def travel(self) -> Table[Fraction]:
        """The part of each rate that the proof needs only to reach other pairs. It is 0 for an ergodic model."""
        return self.problem.mdp.table(self._travel)

    @property
    def ends_can_meet(self) -> bool:
        """False for a flow proof by potentials, whose two ends solve different programs."""
        return not isinstance(self.proof, FlowProof) or self.proof.class_arguments is not None

    @property
    def potential(self) -> Vector:
        """The v whose gaps δ_v pay for the prices of the lower end. For an ergodic model it is h*."""
        return self.proof.lower_potential if isinstance(self.proof, FlowProof) else self.problem.setting.bias

    @property
    def alternatives(self) -> Sequence[Alternative]:
        """The confusing models that bind, for K_unstructured and K_structured."""
        if not isinstance(self.proof, CoveringProof):
            return self.proof.alternatives
        witnesses = self.proof.kinf if self.name == "K_unstructured" else {}
        return [Alternative(z, {z: witness.alternative}) for (z, _), witness in witnesses.items()]

    def confusing_models(self) -> list[tuple[Pair, MDP]]:
        """Each alternative as a whole model, with a pair that it favours."""
        return [(each.pair, self.problem.mdp.changed(each.changes)) for each in self.alternatives]

    @property
    def warning(self) -> str | None:
        """Said beside the number when most of it comes from gaps that rounding could have made."""
        setting = self.problem.setting
        tiny = {z: self.proof.rates.get(z, ZERO) for z in setting.suboptimal if 0 < setting.gap(z) < ROUNDING_GAP}
        if not tiny or 2 * cost(setting, tiny) <= self.upper:
            return None
        return "mostly from gaps below 1e-7, which may be ties split by rounding"

    def signs(self, other: Comparable | Fraction | int) -> tuple[int, int]:
        """The same constant of the same problem equals itself, however wide it is."""
        if isinstance(other, Bound) and self._identity == other._identity:
            return 0, 0
        return super().signs(other)

    def __repr__(self) -> str:
        return f"<{self.name}: {self}; {self.warning}>" if self.warning else f"<{self.name}: {self}>"

    @property
    def _identity(self) -> tuple[object, ...]:
        structure = None if self.name in ("K_un", "K_unstructured") else self.problem.structure
        return self.name, self.lower, self.upper, self.problem.mdp, structure

    def _finite_rate(self, z: Pair) -> Fraction:
        return self.proof.rates.get(z, ZERO) + self._travel(z)

    def _travel(self, z: Pair) -> Fraction:
        return self.proof.travel.get(z, ZERO) if isinstance(self.proof, FlowProof) else ZERO
