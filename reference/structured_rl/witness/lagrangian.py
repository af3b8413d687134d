"""Lower bounds on V_z(η) = inf {Σ η KL : ψ ∈ Φ, φ ≪ ψ, ψ = φ on the optimal pairs, ψ meets z's target}.

The multipliers add the constraints up to one inequality, Σ price · ψ ≤ budget, which every such ψ meets.
So Σ η KL ≥ Σ η KL + Σ price · ψ − budget, and the right side is minimised one distribution at a time.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from structured_rl.exact.backend import exact_sum
from structured_rl.exact.distributions import Distribution, over_common_denominator
from structured_rl.exact.enclosures import Extended, Real, total
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.products import sum_of_products
from structured_rl.exact.random_variables import RandomVariable, expectation, expected_log, sum_on
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.covering import Rates
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import AnyOf, Close, Condition, Coordinate, Linear, Mean, NextState
from structured_rl.witness.proofs import Argument, FalseProof, Multipliers, require


@dataclass(frozen=True)
class Target:
    """The ψ with Σ coefficient · coordinate > threshold, or ≥ where ties count. They favour `pair`.

    Finitely many such half-spaces cover the confusing models, and a proof rules them out one at a time.
    """

    pair: Pair
    terms: Mapping[Coordinate, Fraction]
    threshold: Real


def target_at(setting: Setting, z: Pair) -> Target:
    """(Bᵃ_ψ h)(x) > g + h(x). By the key lemma, a confusing model meets this at some suboptimal z."""
    terms: dict[Coordinate, Fraction] = {NextState(z, y): h for y, h in enumerate(setting.bias) if h}
    terms[Mean(z)] = ONE
    return Target(z, terms, setting.threshold(z))


@dataclass(frozen=True)
class PricedLaw:
    """One of φ's distributions, the prices of its own outcomes, and the least price of any that ψ may use."""

    pair: Pair
    part: int
    """0 for q and 1 for p, which is the order of their multipliers ν."""
    law: Distribution[int]
    prices: RandomVariable[int]
    least: Fraction


@dataclass(frozen=True)
class Inequality:
    """Σ price · ψ ≤ budget, or < if it is strict, over the laws that have a price and can move."""

    laws: Sequence[PricedLaw]
    budget: Real
    strict: bool


def proved_information(
    setting: Setting, conditions: Sequence[Condition], target: Target, eta: Rates, argument: Argument
) -> Iterator[Extended]:
    """Numbers whose minimum is at most V_z(η). ∞ says that a case has no alternative."""
    if isinstance(argument, Multipliers):
        yield lagrangian_bound(combine(setting, conditions, target, eta, argument), eta, argument.sums)
        return
    union = _at(conditions, argument.union)
    if not isinstance(union, AnyOf) or len(union.pieces) != len(argument.cases):
        raise FalseProof("a split does not have one case for each piece of a union")
    for k, (piece, case) in enumerate(zip(union.pieces, argument.cases)):
        if k and case == argument.cases[k - 1] and carries_over(case, len(conditions), union.pieces[k - 1], piece):
            continue
        yield from proved_information(setting, [*conditions, *piece], target, eta, case)


def carries_over(argument: Argument, start: int, piece: Sequence[Condition], other: Sequence[Condition]) -> bool:
    """Whether the other piece has each constraint that the argument takes from its own. Both begin at `start`."""
    if not isinstance(argument, Multipliers):
        return False
    used = [position - start for position in (*argument.linear, *argument.close) if position >= start]
    return all(i < len(other) and piece[i] == other[i] for i in used)


def lagrangian_bound(inequality: Inequality, eta: Rates, sums: Mapping[Pair, tuple[Fraction, Fraction]]) -> Extended:
    """The least of Σ η KL + Σ price · ψ − budget is at least this, for any multipliers of the laws' sums."""
    if _unaffordable(inequality):
        return INFINITY
    terms: list[Real] = [-inequality.budget]
    for priced in inequality.laws:
        rate = eta.get(priced.pair, ZERO)
        if priced.pair in sums and rate is not INFINITY and rate > 0:
            terms.append(_least_priced_divergence(priced, rate, sums[priced.pair][priced.part]))
        else:
            terms.append(priced.least)
    return total(terms)


def combine(
    setting: Setting, conditions: Sequence[Condition], target: Target, eta: Rates, multipliers: Multipliers
) -> Inequality:
    """Add up the constraints. An optimal pair is pinned to φ, and so is a pair with an infinite rate."""
    prices: dict[Pair, _Prices] = defaultdict(_Prices)
    budget = []
    for terms, bound, mu in _linear_constraints(conditions, target, multipliers):
        if bound:
            budget.append(mu * bound)
        for name, factor in terms.items():
            prices[name.z].add(name, mu, factor)
    for ball, s in _distance_constraints(setting, conditions, multipliers):
        # s · (p − p′) ≤ max |s| · ‖p − p′‖₁.
        budget.append(max(s.highest, -s.lowest) * ball.bound)
        prices[ball.z].from_distances.append(s)
        prices[ball.other].from_distances.append(-s)
    laws: list[PricedLaw] = []
    for z, own in prices.items():
        if z[0] in setting.left_out:
            budget.append(-own.least_of_any_kernel(setting))
        elif setting.is_optimal(z) or eta.get(z) is INFINITY:
            budget += [-expectation(priced.law, priced.prices) for priced in own.laws(setting, z)]
        else:
            laws += own.laws(setting, z)
    return Inequality(laws, total(budget), strict=multipliers.lam > 0 and not setting.ties_count)


def _linear_constraints(
    conditions: Sequence[Condition], target: Target, multipliers: Multipliers
) -> Iterator[tuple[Mapping[Coordinate, Fraction], Real, Fraction]]:
    """(terms, bound, μ) such that μ Σ term · ψ ≤ μ bound."""
    require(multipliers.lam >= 0, "λ is negative")
    yield target.terms, target.threshold, -multipliers.lam
    for position, mu in multipliers.linear.items():
        row = _at(conditions, position)
        if not isinstance(row, Linear):
            raise FalseProof(f"condition {position} is not linear")
        require(row.equality or mu >= 0, "an inequality has a negative multiplier")
        yield row.terms, row.bound, mu


def _distance_constraints(
    setting: Setting, conditions: Sequence[Condition], multipliers: Multipliers
) -> Iterator[tuple[Close, RandomVariable[int]]]:
    """Each with its multiplier s(y) for every next state."""
    states = setting.model.states
    for position, s in multipliers.close.items():
        ball = _at(conditions, position)
        if not isinstance(ball, Close):
            raise FalseProof(f"condition {position} is not a distance")
        require(all(y in states for y in s), "a multiplier belongs to no state")
        yield ball, RandomVariable.of(s).on(states)


class _Prices:
    """What the constraints charge for each coordinate of one pair."""

    def __init__(self) -> None:
        self.mean: list[tuple[Fraction, Fraction]] = []
        self.rewards: dict[Fraction, Fraction] = {}
        self.states: dict[int, Fraction] = {}
        self.from_distances: list[RandomVariable[int]] = []

    def add(self, name: Coordinate, mu: Fraction, factor: Fraction) -> None:
        if isinstance(name, Mean):
            self.mean.append((mu, factor))
        elif isinstance(name, NextState):
            self.states[name.y] = self.states.get(name.y, ZERO) + mu * factor
        else:
            self.rewards[name.value] = self.rewards.get(name.value, ZERO) + mu * factor

    def laws(self, setting: Setting, z: Pair) -> Iterator[PricedLaw]:
        if self.mean or self.rewards:
            yield self._of_rewards(setting.model[z].q, z)
        if self.states or self.from_distances:
            p, prices = setting.model[z].p, self._of_states(setting)
            yield PricedLaw(z, 1, p, prices.on(p), prices.lowest)

    def least_of_any_kernel(self, setting: Setting) -> Fraction:
        """A pair that is left out may pay any real number, so its mean must have no price at all."""
        require(sum_of_products(self.mean) == 0, "the multipliers bound the reward of a state that is left out")
        return min([ZERO, *self.rewards.values()]) + self._of_states(setting).lowest

    def _of_rewards(self, q: Distribution[Fraction], z: Pair) -> PricedLaw:
        """A reward v that no constraint names costs mean · v, which is least at one end of [0, 1]."""
        mean = sum_of_products(self.mean)
        values, denominator = over_common_denominator(q)
        prices = mean * RandomVariable(dict(enumerate(values)), denominator)
        if self.rewards:
            prices = RandomVariable.of({i: prices[i] + self.rewards.get(v, ZERO) for i, v in enumerate(q)})
        least = min(ZERO, mean, *(price + mean * v for v, price in self.rewards.items()))
        return PricedLaw(z, 0, Distribution(dict(enumerate(q.weights.values()))), prices, least)

    def _of_states(self, setting: Setting) -> RandomVariable[int]:
        return sum_on(setting.model.states, [RandomVariable.of(self.states), *self.from_distances])


def _unaffordable(inequality: Inequality) -> bool:
    """No ψ ≫ φ meets the inequality. The cheapest ψ keeps φ's support only if all of it has the least price."""
    cheapest = exact_sum([priced.least for priced in inequality.laws])
    out_of_reach = inequality.strict or any(priced.prices.highest > priced.least for priced in inequality.laws)
    return cheapest >= inequality.budget if out_of_reach else cheapest > inequality.budget


def _least_priced_divergence(priced: PricedLaw, rate: Fraction, nu: Fraction) -> Real:
    """η KL(p, ψ) + price·ψ ≥ η − ν + η Σ p log((ν + price)/η), because log t ≤ t − 1."""
    shifted = nu + priced.prices
    require(nu >= -priced.least and shifted.is_positive, "a multiplier ν is too small")
    return rate - nu + rate * expected_log(priced.law, 1 / rate * shifted)


def _at(conditions: Sequence[Condition], position: int) -> Condition:
    require(0 <= position < len(conditions), f"the structure has no condition {position}")
    return conditions[position]
