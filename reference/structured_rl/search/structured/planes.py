"""Cutting planes: each confusing model is a linear cut on η, and each η asks for its closest models."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count

from structured_rl.display.numbers import number
from structured_rl.exact.distributions import mixture
from structured_rl.exact.enclosures import Real, bits_for
from structured_rl.exact.functions import round_down, round_up
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.programs import RateProgram, Weights
from structured_rl.search.progress import Progress
from structured_rl.search.structured.arguments import scaled
from structured_rl.search.structured.cases import Answer, Question, Subproblem
from structured_rl.search.structured.regions import is_hasty, is_large
from structured_rl.search.structured.scaling import within_float_range
from structured_rl.spec.covering import Allocation
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.structures.known import as_law
from structured_rl.witness.proofs import Alternative, Argument
from structured_rl.witness.structured import weights_of

_PATIENCE = 25
"""Rounds without a tenth less width after which the search settles for what it has."""


@dataclass(frozen=True)
class Cut:
    """The constraint Σ η · weights ≥ 1 of a confusing model, and the case that found the model, if one did."""

    source: Subproblem | None
    alternative: Alternative
    weights: Mapping[Pair, Real]
    rounded: Weights


@dataclass(frozen=True)
class Feasible:
    """Rates, and an argument for each case, which hold once both are divided by `level`."""

    rates: Weights
    arguments: Sequence[Argument]
    level: Fraction
    cost: Fraction


class CuttingPlanes:
    """The cuts bound the least cost from below, and `best` from above."""

    def __init__(self, program: RateProgram, width: Fraction, best: Feasible) -> None:
        self.setting = program.setting
        self.hasty = is_hasty(program.setting)
        self.program = program
        self.width = width
        self.best = best
        self.bits = search_bits(width)
        self.cuts: list[Cut] = []

    def add(self, alternative: Alternative, source: Subproblem | None = None) -> None:
        weights = weights_of(self.setting, alternative)
        rounded = {z: round_down(weight, self.bits) for z, weight in weights.items()}
        self.cuts.append(Cut(source, alternative, weights, rounded))

    def narrow(self, cases: Iterable[Subproblem], progress: Progress) -> None:
        """Numbers beyond the range of floats end the search. What it has proved by then still holds."""
        with within_float_range():
            self._narrow(cases, progress)

    def binding_cuts(self) -> list[tuple[Fraction, Cut]]:
        """The cuts with a positive price, after their prices."""
        return [(price, cut) for price, cut in zip(self._allocation().prices, self.cuts) if price]

    def rates_and_arguments(self) -> tuple[Weights, list[Argument]]:
        """The rates get a little slack, so that a later test of their membership is not on the boundary."""
        factor = round_up((1 + self.width / 20) / self.best.level, self.bits)
        rates = {z: rate * factor for z, rate in self.best.rates.items()}
        return rates, [scaled(argument, factor) for argument in self.best.arguments]

    def _narrow(self, lazy_cases: Iterable[Subproblem], progress: Progress) -> None:
        keep_recent = 4 * len(self.program.costs) + 20
        lower, _ = self._solve_cuts(keep_recent)
        if self._narrow_enough(lower):
            return
        cases = list(lazy_cases)
        queue = deque(sorted(cases, key=lambda case: self.setting.gap(case.target.pair)) if self.hasty else cases)
        eta = self._floored(self.best.rates, self.best.cost)
        narrowest, stalled = ONE, 0
        # Under equalities or unions a few cuts often satisfy most cases, so the first rounds end early.
        ends_early = self.hasty and any(case.region.equalities or case.region.unions for case in cases)
        for turn in count(1):
            # In the first round every case must find a model. Later, one that η nearly satisfies is left alone.
            enough = INFINITY if turn == 1 else 1 - self.width / (2 if self.hasty else 10)
            most_cuts = 2 ** (turn + 1) if ends_early else len(cases)
            question = Question(eta, self._accuracy(lower), enough, early=most_cuts < len(cases))
            state = f"K_structured is between {number(lower)} and {number(self.best.cost)}; round {turn}"
            answers = self._round(queue, question, most_cuts, progress, state)
            self._offer(eta, [answers.get(case, Answer()) for case in cases])
            lower, cheapest = self._solve_cuts(keep_recent)
            if self._narrow_enough(lower):
                return
            width = 1 - lower / self.best.cost
            stalled += 1
            if width < narrowest * Fraction(9, 10):
                narrowest, stalled = width, 0
            if stalled >= _PATIENCE:
                return
            eta = self._floored(cheapest, lower or self.best.cost)

    def _round(
        self, queue: deque[Subproblem], question: Question, most_cuts: int, progress: Progress, state: str
    ) -> dict[Subproblem, Answer]:
        """Ask the cases in turn, until each has answered or so many have given a cut."""
        answers: dict[Subproblem, Answer] = {}
        while len(answers) < len(queue) and most_cuts:
            progress(f"{state}, case {len(answers) + 1} of {len(queue)}")
            answer = answers[queue[0]] = queue[0].answer(question)
            queue.rotate(-1)
            most_cuts -= bool(answer.alternatives)
            for source, alternative in answer.alternatives:
                self.add(alternative, source)
        return answers

    def _narrow_enough(self, lower: Fraction) -> bool:
        return self.best.cost - lower <= self.width * Fraction(9, 10) * self.best.cost

    def _accuracy(self, lower: Fraction) -> float:
        """A round at best squares the width, so a large model's early rounds need no more accuracy than that."""
        aim = max(self.width, (1 - lower / self.best.cost) ** 2) if is_large(self.setting) else self.width
        return max(float(aim) / 100, 1e-14)

    def _floored(self, eta: Weights, value: Fraction) -> Weights:
        """At a rate of 0 the closest model is not unique, and most choices make a weak cut.

        The floors together cost a tenth of the width, where the whole costs about `value`.
        """
        factor = value * self.width / (10 * self._cost_of_floors)
        return {z: round_up(max(eta[z], factor / gap), self.bits) for z, gap in self.program.costs.items()}

    @cached_property
    def _cost_of_floors(self) -> Fraction:
        return self.program.cost({z: 1 / gap for z, gap in self.program.costs.items()})

    def _offer(self, eta: Weights, answers: Sequence[Answer]) -> None:
        """η is feasible once it is divided by the least V_z(η). Keep it if it is then the cheapest so far."""
        level = min((answer.bound for answer in answers), default=INFINITY)
        arguments = [answer.argument for answer in answers]
        if level is INFINITY:
            self.best = Feasible({}, arguments, ONE, ZERO)
        elif level > 0:
            cost = self.program.cost(eta) / level
            if cost < self.best.cost:
                self.best = Feasible(eta, arguments, level, cost)

    def _solve_cuts(self, keep_recent: int) -> tuple[Fraction, Weights]:
        """The least cost and the cheapest rates under the cuts. Of the cuts without a price, only recent ones stay."""
        allocation = self._allocation()
        priced = list(zip(allocation.prices, self.cuts))
        first_recent = len(priced) - keep_recent
        self.cuts = [cut for i, (price, cut) in enumerate(priced) if price or i >= first_recent]
        self._add_averages(priced)
        return allocation.value, allocation.rates

    def _allocation(self) -> Allocation:
        rows = [cut.rounded for cut in self.cuts]
        estimate = self.program.estimate(rows, float(self.width) / 50) if self.hasty else None
        return estimate or self.program.allocate(rows)

    def _add_averages(self, priced: Iterable[tuple[Fraction, Cut]]) -> None:
        """KL is convex, so the priced average of one case's models makes a better cut than they do together."""
        by_case: dict[Subproblem, list[tuple[Fraction, Alternative]]] = defaultdict(list)
        for price, cut in priced:
            if price and cut.source:
                by_case[cut.source].append((round_down(price, 24), cut.alternative))
        for case, parts in by_case.items():
            if len(parts) > 1:
                average = _average(self.setting.model, parts)
                if not case.region.broken_by(average):
                    self.add(average)


def search_bits(width: Fraction) -> int:
    return bits_for(width) + 16


def _average(phi: MDP, parts: Sequence[tuple[Fraction, Alternative]]) -> Alternative:
    changes = {}
    for z in sorted({z for _, part in parts for z in part.changes}):
        kernels = [(share, part.changes.get(z, phi[z])) for share, part in parts]
        p = mixture((share, kernel.p) for share, kernel in kernels)
        q = mixture((share, as_law(kernel.reward)) for share, kernel in kernels)
        changes[z] = Kernel(p, q)
    return Alternative(parts[0][1].pair, changes)
