"""Witnesses for Kinf, by Newton's method in decimal arithmetic of any precision.

With d the distance of an outcome below the best one, the minimiser tilts each law to p / (s + λd). The level s ≥ 0
makes it sum to 1, and at s = 0 the missing mass goes to the best outcome. Its mean distance is then (1 − s) / λ.
"""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, getcontext, localcontext
from fractions import Fraction

from structured_rl.exact.distributions import Distribution, Outcome, Vector
from structured_rl.exact.enclosures import Real, interval
from structured_rl.exact.rationals import ONE, to_decimal
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import KinfWitness


def propose_kinf(phi: Kernel, h: Vector, u: Real, bits: int) -> KinfWitness:
    """For a u strictly between (Bᵃ_φ h)(x) and 1 + max h. The alternative aims just above u."""
    width = Fraction(1, 2**bits)
    gap, room = interval(u - phi.value(h), width)[1], interval(1 + h.highest - u, width)[0]
    tightness = (1 + h.highest - h.lowest) / min(gap, room)
    lost_bits = tightness.numerator.bit_length() - tightness.denominator.bit_length()
    with localcontext(precision(bits + 2 * lost_bits)) as context:
        rewards = Tilt([(Decimal(w) / phi.q.total, to_decimal(1 - v, context)) for v, w in phi.q.weights.items()])
        top = to_decimal(h.highest, context)
        states = Tilt([(Decimal(w) / phi.p.total, top - to_decimal(h[y], context)) for y, w in phi.p.weights.items()])
        allowed = to_decimal(
            1 + h.highest - interval(u, width * min(gap, room) / (2 + abs(h.highest) + room))[1], context
        )
        margin = to_decimal(min(gap, room) * width, context)
        # Kinf is convex in u and, by Pinsker's inequality, grows at least quadratically. That bounds its slope λ.
        least = to_decimal(gap / (1 + (h.highest - h.lowest) ** 2), context)
        price = _solve_for_price(rewards, states, allowed - margin, margin / 8, least)
        alternative = Kernel(states.tilted(phi.p, h.index(h.highest)), rewards.tilted(phi.q, ONE))
    lam = Fraction(price)
    return KinfWitness(alternative, lam, lam + Fraction(rewards.level), lam * h.highest + Fraction(states.level))


def precision(bits: int) -> Context:
    return Context(prec=bits * 31 // 100 + 12, Emin=MIN_EMIN, Emax=MAX_EMAX)


class Tilt:
    """A law as a list of (probability, distance), and its level s at the current λ."""

    def __init__(self, terms: list[tuple[Decimal, Decimal]]) -> None:
        self.terms = terms
        self.mean = sum((p * d for p, d in self.terms), Decimal(0))
        self.variance = sum((p * (d - self.mean) ** 2 for p, d in self.terms), Decimal(0))
        self.nearest = min(self.terms, key=lambda term: term[1])
        self.price, self.level, self.slope = Decimal(0), Decimal(1), -self.mean

    def move_to(self, price: Decimal) -> None:
        """Find s(λ) and its slope. s is convex, so its tangents lie below it, and from below Newton is monotone."""
        tangent = self.level + self.slope * (price - self.price)
        level = max(Decimal(0), self.nearest[0] - price * self.nearest[1], 1 - price * self.mean, tangent)
        settled = Decimal(10) ** (-getcontext().prec // 2)
        for _ in range(100 + getcontext().prec):
            mass = square = moment = Decimal(0)
            for p, d in self.terms:
                scale = level + price * d
                share = p / scale
                mass += share
                share /= scale
                square += share
                moment += share * d
            step = mass * (mass - 1) / square
            level = max(level + step, self.nearest[0] - price * self.nearest[1], Decimal(0))
            if level == 0 or abs(step) <= settled * (level + price * self.nearest[1]):
                break
        self.price, self.level, self.slope = price, level, -moment / square if level else Decimal(0)

    def tilted(self, law: Distribution[Outcome], best: Outcome) -> Distribution[Outcome]:
        masses = {key: p / (self.level + self.price * d) for key, (p, d) in zip(law, self.terms)}
        if self.level == 0:
            masses[best] = masses.get(best, 0) + max(Decimal(0), Decimal(1) - sum(masses.values()))
        shift = getcontext().prec - min(mass.adjusted() for mass in masses.values() if mass)
        return Distribution({key: int(mass.scaleb(shift)) for key, mass in masses.items()})


def _solve_for_price(rewards: Tilt, states: Tilt, allowed: Decimal, accuracy: Decimal, low: Decimal) -> Decimal:
    """The λ at which the two mean distances add up to `allowed`, by Newton's method inside a shrinking bracket."""
    high = 2 / allowed
    variance = rewards.variance + states.variance
    price = min(high, (rewards.mean + states.mean - allowed) / variance) if variance else high
    for _ in range(200 + 4 * getcontext().prec):
        rewards.move_to(price)
        states.move_to(price)
        distance = (2 - rewards.level - states.level) / price
        if abs(distance - allowed) <= accuracy:
            break
        if distance > allowed:
            low = price
        else:  # λ (allowed − distance) is convex, so its own Newton step never passes the root.
            rise = allowed + rewards.slope + states.slope
            high = max(low, price * (1 - (allowed - distance) / rise)) if rise > 0 else price
        slope = -(rewards.slope + states.slope + distance) / price
        newton = price - (distance - allowed) / slope if slope < 0 else low
        price = newton if low < newton < high else (low * high).sqrt() if high > 4 * low else high
    return rewards.price
