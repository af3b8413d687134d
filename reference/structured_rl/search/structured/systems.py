"""Some of a structure's constraints as one sparse linear system in the step d = ψ − φ."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias, cast

from structured_rl.exact.distributions import Distribution, bernoulli, over_common_denominator
from structured_rl.exact.enclosures import Real, interval
from structured_rl.exact.products import sum_of_products
from structured_rl.exact.random_variables import RandomVariable
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.reading.rewards import certain
from structured_rl.spec.divergence import keeps_support
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Close, Constraint, Coordinate, Linear, Mean, NextState, Reward, coordinate
from structured_rl.structures.known import as_law
from structured_rl.witness.lagrangian import Target
from structured_rl.witness.proofs import Alternative, Multipliers

Law: TypeAlias = tuple[Pair, Literal["p", "q"]]
"""One of a pair's two distributions."""

_ROUNDING = Fraction(1, 2**200)
"""An irrational bound is rounded inward, so that a model which fits the system is in Φ."""
_LEFT_OUT_REACH = 100
"""A left-out pair may pay any number. The search tries up to about this many times its own reward."""


@dataclass(frozen=True, slots=True)
class Row:
    """Σ coefficient · d ≤ room, or = room."""

    terms: Mapping[int, Fraction | int]
    room: Fraction
    equality: bool = False


def laws_of(constraint: Constraint) -> set[Law]:
    if isinstance(constraint, Close):
        return {(constraint.z, "p"), (constraint.other, "p")}
    return laws_named(constraint.terms)


def laws_named(names: Iterable[Coordinate]) -> set[Law]:
    return {(name.z, "p" if isinstance(name, NextState) else "q") for name in names}


class System:
    """Each variable is base + d ≥ 0. The probabilities come first, and then the excesses of the ℓ₁ constraints.

    Row 0 is the target, and the last rows make each law sum to 1. The laws of the pinned pairs stay as they are in φ.
    """

    def __init__(
        self, setting: Setting, constraints: Mapping[int, Constraint], target: Target, pinned: Collection[Pair]
    ) -> None:
        self.setting = setting
        self.constraints = constraints
        self.target = target
        self.pinned = pinned
        self.base: list[Fraction] = []
        """The value of each variable at φ."""
        self.laws: dict[Law, range] = {}
        """The variables of each law that can move."""
        self.rewards: dict[int, Fraction] = {}
        """For a variable that is the probability of a reward, that reward."""
        self.rows: list[Row] = []
        self.rows_of: dict[int, range] = {}
        """The rows of each constraint, by its position among the structure's conditions."""
        self._variable_of: dict[Reward, int] = {}

        linear = [each for each in constraints.values() if isinstance(each, Linear)]
        self._named_rewards: dict[Pair, set[Fraction]] = {}
        for name in (name for each in linear for name in each.terms if isinstance(name, Reward)):
            self._named_rewards.setdefault(name.z, set()).add(name.value)
        laws = laws_named(target.terms).union(*map(laws_of, constraints.values()))
        for law in sorted(laws):
            if law[0] not in pinned:
                self._add_law(law, self._named_rewards.get(law[0], set()))
        self.probabilities = len(self.base)

        self._add_linear({name: -factor for name, factor in target.terms.items()}, -target.threshold, equality=False)
        for position, constraint in constraints.items():
            first = len(self.rows)
            if isinstance(constraint, Close):
                self._add_close(constraint)
            else:
                self._add_linear(constraint.terms, constraint.bound, constraint.equality)
            self.rows_of[position] = range(first, len(self.rows))
        self.rows += [Row(dict.fromkeys(variables, 1), ZERO, equality=True) for variables in self.laws.values()]

    def alternative(self, masses: Sequence[Fraction | int]) -> Alternative | None:
        """The model whose laws are proportional to these values of their variables, if it meets the system."""
        if any(mass < 0 for mass in masses):
            return None
        phi, target = self.setting.model, self.target
        changes = self._changes(masses)
        psi = phi.changed(changes)
        value = sum_of_products((factor, coordinate(psi, name)) for name, factor in target.terms.items())
        fits = (
            self.setting.passes(value, target.threshold)
            and all(keeps_support(phi[z], kernel) for z, kernel in changes.items() if z[0] not in self.setting.left_out)
            and all(constraint.holds(psi) for constraint in self.constraints.values())
        )
        return Alternative(target.pair, changes) if fits else None

    def multipliers(self, duals: Sequence[Fraction]) -> Multipliers:
        """From one multiplier per row to one per constraint. The sums' multipliers are chosen later."""
        numerators, denominator = over_common_denominator(duals[: len(self.rows)])
        linear, close = {}, {}
        for position, rows in self.rows_of.items():
            if isinstance(self.constraints[position], Close):
                by_state = [numerators[r] for r in rows[:-1]]
                most, least = max(by_state), min(by_state)
                if most > least:  # A constant added to them changes nothing, and centred they cost least.
                    centred = {y: 2 * numerator - most - least for y, numerator in enumerate(by_state)}
                    close[position] = RandomVariable(centred, 2 * denominator)
            elif numerators[rows[0]]:
                linear[position] = Fraction(numerators[rows[0]], denominator)
        return Multipliers(Fraction(numerators[0], denominator), linear, close, {})

    def _changes(self, masses: Sequence[Fraction | int]) -> dict[Pair, Kernel]:
        changes: dict[Pair, Kernel] = {}
        for (z, part), variables in self.laws.items():
            weights, _ = over_common_denominator(cast(Fraction, masses[i]) for i in variables)
            before = changes.get(z, self.setting.model[z])
            if part == "p":
                after = Kernel(Distribution(dict(enumerate(weights))), as_law(before.reward))
            else:
                by_reward: dict[Fraction, int] = {}
                for i, weight in zip(variables, weights):
                    by_reward[self.rewards[i]] = by_reward.get(self.rewards[i], 0) + weight
                after = Kernel(before.p, Distribution(by_reward))
                if z[0] in self.setting.left_out and z not in self._named_rewards:  # Only its mean matters.
                    after = Kernel(after.p, bernoulli(after.r) if 0 <= after.r <= 1 else certain(after.r))
            if after != before:
                changes[z] = after
        return changes

    def _add_law(self, law: Law, constrained: set[Fraction]) -> None:
        z, first = law[0], len(self.base)
        phi = self.setting.model[z]
        if law[1] == "p":
            self.base += [phi.p[y] for y in self.setting.model.states]
        else:
            q, reach = as_law(phi.reward), _LEFT_OUT_REACH * (1 + abs(phi.r))
            ends = {-reach, reach} if z[0] in self.setting.left_out else {ZERO, ONE}
            for value in sorted({*ends, *q, *constrained}):
                if value in constrained:
                    self._variable_of[Reward(z, value)] = len(self.base)
                self._add_reward(value, q[value])
            for end in sorted(constrained & ends):  # Rewards just beside 0 and 1 escape a constraint on those.
                self._add_reward(end, ZERO)
        self.laws[law] = range(first, len(self.base))

    def _add_reward(self, value: Fraction, chance: Fraction) -> None:
        self.rewards[len(self.base)] = value
        self.base.append(chance)

    def _variables(self, name: Coordinate) -> Mapping[int, Fraction | int]:
        """The change of a coordinate, as a combination of steps."""
        if name.z in self.pinned:
            return {}
        if isinstance(name, Mean):
            return {i: self.rewards[i] for i in self.laws[name.z, "q"] if self.rewards[i]}
        if isinstance(name, Reward):
            return {self._variable_of[name]: 1}
        return {self.laws[name.z, "p"][name.y]: 1}

    def _add_linear(self, terms: Mapping[Coordinate, Fraction], bound: Real, equality: bool) -> None:
        row: dict[int, Fraction] = {}
        for name, factor in terms.items():
            for i, share in self._variables(name).items():
                row[i] = row.get(i, ZERO) + factor * share
        used = sum_of_products((factor, coordinate(self.setting.model, name)) for name, factor in terms.items())
        room, _ = interval(bound - used, _ROUNDING)
        self.rows.append(Row({i: k for i, k in row.items() if k}, room, equality))

    def _add_close(self, ball: Close) -> None:
        """Both laws sum to 1, so their ℓ₁ distance is twice the sum of the excesses t(y) ≥ p(y) − p′(y)."""
        model, first = self.setting.model, len(self.base)
        p, other = model[ball.z].p, model[ball.other].p
        moving = [(self.laws[z, "p"], sign) for z, sign in ((ball.z, 1), (ball.other, -1)) if z not in self.pinned]
        for y in model.states:
            difference = p.weights.get(y, 0) * other.total - other.weights.get(y, 0) * p.total
            distance = Fraction(abs(difference), p.total * other.total) if difference else ZERO
            excess, room = (distance, ZERO) if difference > 0 else (ZERO, distance)
            self.base.append(excess)
            self.rows.append(Row({first + y: -1} | {variables[y]: sign for variables, sign in moving}, room))
        room, _ = interval((ball.bound - p.l1_distance(other)) / 2, _ROUNDING)
        self.rows.append(Row(dict.fromkeys(range(first, len(self.base)), 1), room))
