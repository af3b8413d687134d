"""`del-repaired`: our variant of DEL. It is exact, and has no theorem."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple, SupportsIndex, TypeAlias, cast

from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import Real, floor
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import ZERO
from structured_rl.formats.traces import numbers
from structured_rl.search.policies import solve
from structured_rl.simulation.base_learner import Learner
from structured_rl.simulation.steps import estimate
from structured_rl.spec.algorithm import Phase, least_played, log
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.relaxations import value_spread
from structured_rl.spec.structure import Structure
from structured_rl.structures.intersection import lipschitz_part, parts_of
from structured_rl.structures.known import KnownRewards, KnownTransitions

_BIAS_UNIT = 1 << 32
SCALE = 1 << 12
Neighbours: TypeAlias = Sequence[tuple[int, Pair]]
"""Each pair with c < 2, itself included, nearest first. c is rounded up and multiplied by SCALE."""


@dataclass(frozen=True)
class Plan:
    """The optimal gain and bias of the pooled estimates at time t. The bias is rounded down to a multiple of 2⁻³²."""

    t: int
    gain: Vector
    bias: Vector


class Coverage(NamedTuple):
    """An action is explored until the evidence against it exceeds the level."""

    evidence: Fraction | Infinity
    level: Real


@dataclass(frozen=True)
class Review:
    """The actions among which a state plays the least-played, until one of its counts or the plan moves on."""

    t: int
    plan: Plan
    plays: tuple[int, ...]
    estimates: tuple[Kernel, ...]
    candidates: tuple[int, ...]
    gaps: tuple[Fraction, ...] | None = None
    """None in Estimate."""
    coverage: Mapping[int, Coverage] = field(default_factory=dict)
    """For each action with a gap."""


class Repaired(Learner):
    """Of a structure it uses the Lipschitz part, and known rewards and transitions."""

    growth = Fraction(1, 10)
    """Plan again when t has grown by this share, and review a state when one of its counts has."""
    imaginary_plays = 1
    """They keep a state that is seldom seen from looking worthless, and make the estimates ergodic."""
    _plan: Plan | None
    _reviews: dict[int, Review]

    def __init__(self, shape: tuple[int, ...], structure: Structure | None) -> None:
        pairs = [(x, a) for x, actions in enumerate(shape) for a in range(actions)]
        self._near = {z: neighbours(z, pairs, lipschitz_part(structure)) for z in pairs}
        self._estimate = partial(estimate, structure)
        self._learns_rewards = not any(isinstance(part, KnownRewards) for part in parts_of(structure))
        self._learns_transitions = not any(isinstance(part, KnownTransitions) for part in parts_of(structure))
        super().__init__("del-repaired", shape, means_only=True)

    def review(self, x: SupportsIndex) -> Review:
        """What lies behind the next `play(x)`."""
        if self._plan is None or self._has_grown(self.t, self._plan.t):
            self._plan, self._reviews = self._make_plan(), {}
        if (x := self._state(x)) not in self._reviews:
            self._reviews[x] = self._make_review(x, self._plan)
        return self._reviews[x]

    def trace_fields(self, x: int) -> dict[str, object]:
        review = self.review(x)
        fields: dict[str, object] = {"phase": self.phase, "candidates": review.candidates}
        fields |= {"planned": review.plan.t, "reviewed": review.t}
        if review.plan.t == self.t:
            fields |= {"gain": numbers(review.plan.gain), "bias": numbers(review.plan.bias)}
        if review.t == self.t and review.gaps:
            coverage = {a: dict(zip(Coverage._fields, numbers(each))) for a, each in review.coverage.items()}
            fields |= {"state_gaps": numbers(review.gaps), "coverage": coverage}
        return fields

    def _forget(self) -> None:
        self._plan, self._reviews = None, {}

    def _choose(self, x: int) -> tuple[Phase, int]:
        review = self.review(x)
        a = least_played([tally.plays for tally in self.counts.tallies[x]], review.candidates)
        if review.gaps is None:
            return "estimate", a
        return ("explore" if review.gaps[a] else "exploit"), a

    def _learn(self, x: int, a: int, y: int) -> None:
        if x in self._reviews and self._has_grown(self.counts.tallies[x][a].plays, self._reviews[x].plays[a]):
            del self._reviews[x]

    def _has_grown(self, now: int, before: int) -> bool:
        return (now - before) * self.growth.denominator > before * self.growth.numerator

    def _make_plan(self) -> Plan:
        solution = solve(self._pooled_model(range(len(self.shape))))
        return Plan(self.t, solution.gain, Vector(Fraction(floor(h * _BIAS_UNIT), _BIAS_UNIT) for h in solution.bias))

    def _make_review(self, x: int, plan: Plan) -> Review:
        plays, actions = self.counts.plays[x], range(self.shape[x])
        estimates = self._pooled_model(range(x, x + 1)).kernels[x]
        if unknown := tuple(a for a in actions if not plan.gain.is_constant or self._is_unknown((x, a))):
            return Review(self.t, plan, plays, estimates, unknown)
        values = [kernel.value(plan.bias) for kernel in estimates]
        top = max(values)
        means = cache(partial(_means, self._estimate(self.counts), plan.bias))
        coverage = {a: self._coverage((x, a), top, plan.bias.highest, means) for a in actions if values[a] < top}
        candidates = tuple(a for a in actions if a not in coverage or coverage[a].evidence <= coverage[a].level)
        return Review(self.t, plan, plays, estimates, candidates, tuple(top - value for value in values), coverage)

    def _is_unknown(self, z: Pair) -> bool:
        """Σ N [1 − c]₊ < 1."""
        return sum(self.counts.plays[x][a] * (SCALE - c) for c, (x, a) in self._near[z] if c < SCALE) < SCALE

    def _pooled_model(self, states: range) -> MDP:
        """φ_t, with the estimates of these states pooled."""
        rows = list(self.counts.tallies)
        for x in states:
            rows[x] = tuple(pooled(self.counts, self._near[x, a], self.imaginary_plays) for a in range(self.shape[x]))
        return self._estimate(Counts(tuple(rows)))

    def _coverage(
        self, target: Pair, top: Fraction, span: Fraction, means: Callable[[Pair], tuple[Fraction, Fraction]]
    ) -> Coverage:
        """Σ N(z) w(z, z′), with the thresholds u(z, z′) of the sharp covering set, and the level for it."""
        N = self.counts.plays
        slope = cast(Fraction, value_spread(span, Fraction(1, SCALE)))
        evidence = ZERO
        telling_plays = 0
        for c, (x, a) in self._near[target]:
            w = self._weight(*means((x, a)), top - slope * c, span) if N[x][a] else ZERO
            if w is INFINITY:
                return Coverage(INFINITY, ZERO)
            if w:
                evidence += N[x][a] * w
                telling_plays += N[x][a]
        x, a = target
        return Coverage(evidence, self._level(sum(N[x]) + 1, max(telling_plays, N[x][a], 1)))

    def _weight(self, r: Fraction, m: Fraction, u: Fraction, span: Fraction) -> Fraction | Infinity:
        """About Kinf(z; u), for a pair with mean reward r and p·h = m: the shortfall squared, over twice a variance.

        The variance is the largest that a reward in [0, 1] and a bias in [0, H] can have, once both means have moved
        two thirds of the way to u. For a Bernoulli law, that matches KL to the third order.
        """
        if (shortfall := u - r - m) <= 0:
            return ZERO
        parts = []  # For each mean that is learnt, how far it lies above its least value and below its largest.
        if self._learns_rewards:
            parts.append((r, 1 - r))
        if self._learns_transitions:
            parts.append((m, span - m))
        if shortfall >= (room := sum(above for _, above in parts)):
            return INFINITY
        moved = 2 * shortfall / (3 * room)
        return shortfall**2 / (2 * (1 - moved) * sum((below + moved * above) * above for below, above in parts))

    def _level(self, visits: int, telling_plays: int) -> Real:
        """In place of γ_t: log(N(x) / 4n), where n counts the plays that give evidence."""
        return log(Fraction(visits, 4 * telling_plays))


def _means(phi: MDP, h: Vector, z: Pair) -> tuple[Fraction, Fraction]:
    return phi[z].r, phi[z].p @ h


# Under a Lipschitz structure, the plays of one pair also tell about its neighbours.


def neighbours(z: Pair, pairs: Sequence[Pair], structure: Lipschitz | None) -> Neighbours:
    if structure is None:
        return [(0, z)]
    found = []
    for other in pairs:
        rounded_up = -floor(-SCALE * structure.c(z, other))
        if rounded_up < 2 * SCALE:
            found.append((rounded_up, other))
    return sorted(found)


def pooled(counts: Counts, near: Neighbours, imaginary: int) -> Tally:
    """The neighbours' tallies with weights [1 − c/b]₊, and imaginary plays that pay 1/2 and lead anywhere.

    The counts of the result are scaled to be integers, so only their ratios mean anything.
    """
    bandwidth = _bandwidth(counts, near)
    states = len(counts.tallies)
    earned = Fraction(bandwidth * states * imaginary, 2)
    next_states = [bandwidth * imaginary] * states
    for c, (x, a) in near:
        if c >= bandwidth:
            break
        share = (bandwidth - c) * states
        earned += share * counts.tallies[x][a].earned
        for y, times in counts.tallies[x][a].next_states.items():
            next_states[y] += share * times
    return Tally(sum(next_states), earned, dict(enumerate(next_states)), None)


def _bandwidth(counts: Counts, near: Neighbours) -> int:
    """The b ≤ 1 with Σ N c [b − c]₊ = 1, which balances bias against noise. It shrinks as the counts grow."""
    bandwidth = SCALE
    first_moment = second_moment = 0
    for c, (x, a) in near:
        if c >= bandwidth:
            break
        first_moment += counts.tallies[x][a].plays * c
        second_moment += counts.tallies[x][a].plays * c * c
        if first_moment:
            bandwidth = min(bandwidth, (SCALE**2 + second_moment) // first_moment + 1)
    return bandwidth
