"""Witnesses for Kinf, by Newton's method in decimal arithmetic of any precision.

Let d be the distance of an outcome below the best one: 1 − v for a reward, and max h − h(y) for a next state. The
closest alternative tilts each law p to p / (s + λd). The level s ≥ 0 makes that sum to 1, and at s = 0 the missing
mass goes to the best outcome. The tilted law's mean distance is (1 − s) / λ, and λ makes the two means reach u.
"""

import math
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, getcontext, localcontext
from fractions import Fraction
from typing import Generic, TypeVar

from structured_rl.exact.distributions import Distribution, Outcome, Vector
from structured_rl.exact.enclosures import Real, interval
from structured_rl.exact.random_variables import RandomVariable
from structured_rl.exact.rationals import ONE, to_decimal
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfWitness
from structured_rl.spec.optimality import span

Number = TypeVar("Number", float, Decimal)

_WORTH_FLOATS = 12
"""With more outcomes than this, it pays to solve in floats first and only to refine in decimals."""


def propose_kinf(phi: Kernel, h: Vector, u: Real, bits: int) -> KinfWitness:
    """For a u strictly between (Bᵃ_φ h)(x) and 1 + max h. The alternative aims just above u."""
    rough = precision(32)
    exact_room = 1 + h.highest - u
    room = to_decimal(interval(exact_room)[0], rough)
    gap = to_decimal(interval(u - phi.value(h))[0], rough)
    H = to_decimal(span(h), rough)
    with localcontext(rough):
        lost_digits = ((1 + H) / min(gap, room)).adjusted() + 1
    working_bits = bits + 7 * lost_digits
    reward_distance = RandomVariable.of({v: 1 - v for v in phi.q})
    state_distance = h.highest - RandomVariable.entries(h, phi.p)
    with localcontext(precision(working_bits)) as context:
        rewards = decimal_tilt(phi.q, reward_distance)
        states = decimal_tilt(phi.p, state_distance)
        margin = min(gap, room) / 2**bits
        goal = to_decimal(interval(exact_room, Fraction(1, 2**working_bits))[0], context) - margin
        # Kinf is convex in u and, by Pinsker's inequality, grows at least quadratically. That bounds its slope λ.
        least = gap / (1 + H**2)
        if len(phi.p) > _WORTH_FLOATS:
            with suppress(ArithmeticError):  # Where floats overflow, the decimals start unaided.
                rough_rewards, rough_states = float_tilt(phi.q, reward_distance), float_tilt(phi.p, state_distance)
                _reach_distance(rough_rewards, rough_states, float(goal), 1e-13 * float(goal), float(least))
                if rough_states.lam > least and math.isfinite(rough_rewards.slope + rough_states.slope):
                    _take_position(rewards, rough_rewards)
                    _take_position(states, rough_states)
        _reach_distance(rewards, states, goal, margin / 8, least)
        alternative = Kernel(_tilted(phi.p, states, h.scaled[0].index(max(h.scaled[0]))), _tilted(phi.q, rewards, ONE))
    lam = Fraction(rewards.lam)
    # Rounding λ max h up costs the bound no more than the rounding, and keeps ν₂ short.
    nu2 = Fraction(math.ceil(lam * h.highest * 10**context.prec), 10**context.prec) + Fraction(states.level)
    return KinfWitness(alternative, lam, lam + Fraction(rewards.level), nu2)


def precision(bits: int) -> Context:
    return Context(prec=bits * 31 // 100 + 8, Emin=MIN_EMIN, Emax=MAX_EMAX)


class Tilt(Generic[Number]):
    """A law as a list of (probability, distance), with its level s and the slope ds/dλ at the current λ."""

    def __init__(self, terms: list[tuple[Number, Number]], digits: int) -> None:
        self.terms: list[tuple[Number, Number]] = terms
        self.digits = digits
        self.nearest: tuple[Number, Number] = min(terms, key=lambda term: term[1])
        self.zero: Number = 0 * self.nearest[0]
        self.mean: Number = sum([p * d for p, d in terms], self.zero)
        self.lam: Number = self.zero
        self.level: Number = self.zero + 1
        self.slope: Number = -self.mean

    def variance(self) -> Number:
        return sum([p * (d - self.mean) ** 2 for p, d in self.terms], self.zero)

    def move_to(self, lam: Number) -> None:
        """Find s(λ). It is convex, so its tangents lie below it, and from below Newton's method is monotone."""
        nearest_chance, nearest_distance = self.nearest
        floor = max(self.zero, nearest_chance - lam * nearest_distance)  # No tilted probability exceeds 1.
        tangent = self.level + self.slope * (lam - self.lam)
        level = max(floor, 1 - lam * self.mean, tangent)
        for _ in range(100 + self.digits):
            mass = square = moment = self.zero
            for p, d in self.terms:
                scale = level + lam * d
                share = p / scale
                mass += share
                share /= scale
                square += share
                moment += share * d
            step = mass * (mass - 1) / square  # Newton's step for 1 / mass = 1, which is nearly linear.
            level = max(level + step, floor)
            if level == 0 or abs(step) * 10 ** (self.digits // 2 - 1) <= level + lam * nearest_distance:
                break
        self.lam = lam
        self.level = level
        self.slope = -moment / square if level else self.zero


def float_tilt(law: Distribution[Outcome], distance: RandomVariable[Outcome]) -> Tilt[float]:
    """Probabilities are kept above 1e-100, so that their squares do not underflow."""
    numerators, denominator = distance.numerators, distance.denominator
    return Tilt([(w / law.total + 1e-100, numerators[y] / denominator) for y, w in law.weights.items()], 18)


def decimal_tilt(law: Distribution[Outcome], distance: RandomVariable[Outcome]) -> Tilt[Decimal]:
    """In the precision of the current context. Digits of the distances that lie far beyond it are dropped first."""
    digits = getcontext().prec
    numerators = [distance.numerators[y] for y in law.weights]
    spare = max(0, min(distance.denominator, max(numerators) or distance.denominator).bit_length() - 4 * digits)
    total = Decimal(law.total)
    denominator = Decimal(distance.denominator >> spare)
    return Tilt([(w / total, (n >> spare) / denominator) for w, n in zip(law.weights.values(), numerators)], digits)


def _tilted(law: Distribution[Outcome], tilt: Tilt[Decimal], best: Outcome) -> Distribution[Outcome]:
    masses = {y: p / (tilt.level + tilt.lam * d) for y, (p, d) in zip(law, tilt.terms)}
    if tilt.level == 0:
        missing = max(Decimal(0), Decimal(1) - sum(masses.values()))
        masses[best] = masses.get(best, 0) + missing
    shift = tilt.digits - min(filter(None, masses.values())).adjusted()
    return Distribution({y: int(mass.scaleb(shift)) for y, mass in masses.items()})


def _take_position(tilt: Tilt[Decimal], rough: Tilt[float]) -> None:
    tilt.lam = Decimal(rough.lam)
    tilt.level = Decimal(rough.level)
    tilt.slope = Decimal(rough.slope)


def _reach_distance(rewards: Tilt[Number], states: Tilt[Number], goal: Number, accuracy: Number, low: Number) -> None:
    """Move to the λ > low at which the two mean distances add up to the goal, by Newton's method inside a bracket."""
    high = 2 / goal
    lam = rewards.lam
    if not lam:
        variance = rewards.variance() + states.variance()
        lam = (rewards.mean + states.mean - goal) / variance if variance else high
    lam = min(lam, high)
    for _ in range(10 * states.digits):
        rewards.move_to(lam)
        states.move_to(lam)
        distance = (2 - rewards.level - states.level) / lam
        if abs(distance - goal) <= accuracy:
            return
        if distance > goal:
            low = lam
        else:  # λ (goal − distance) is convex, so its own Newton step never passes the root.
            rise = goal + rewards.slope + states.slope
            high = max(low, lam * (1 - (goal - distance) / rise)) if rise > 0 else lam
        slope = -(rewards.slope + states.slope + distance) / lam
        newton = lam - (distance - goal) / slope if slope < 0 else low
        if distance > 4 * goal:  # Newton would only double λ. λ · distance grows with λ, so this stays below the root.
            newton = lam * distance / goal
        if low < newton < high:
            lam = newton
        elif high > 4 * low:
            product = low * high
            lam = product.sqrt() if isinstance(product, Decimal) else math.sqrt(product)
        else:
            lam = high
