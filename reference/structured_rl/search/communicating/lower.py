"""The lower end: confusing models, and prices for them that the gaps of some potential can pay."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np
from scipy import sparse

from structured_rl.exact.distributions import Vector
from structured_rl.exact.functions import round_down, round_up
from structured_rl.search.communicating.arrays import Arrays, Flow, flow_program, shifted
from structured_rl.search.communicating.candidates import Candidate, whole_policy_models
from structured_rl.search.communicating.routes import Routes
from structured_rl.search.conic import Array
from structured_rl.search.progress import Progress
from structured_rl.search.structured.cases import Question, Subproblem
from structured_rl.search.structured.regions import Region
from structured_rl.search.structured.scaling import within_float_range
from structured_rl.spec import optimality
from structured_rl.spec.beyond.communicating import CommunicatingClass
from structured_rl.spec.policies import evaluate
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Condition, Linear
from structured_rl.witness.flows import check_better_policy
from structured_rl.witness.lagrangian import target_at
from structured_rl.witness.proofs import Alternative, FalseProof
from structured_rl.witness.structured import weights_of

_MOST_ROUNDS = 25
_MOST_CONVEX_ROUNDS = 8
_BATCH_ENTRIES = 1_000_000
"""Bounds the size of a batch of transition matrices."""
_BITS = 24


@dataclass(frozen=True)
class LowerEnd:
    potential: Vector
    alternatives: Sequence[Alternative]
    prices: Sequence[Fraction]


def priced(communicating: CommunicatingClass, strict: Setting, confusing: Sequence[Alternative], bits: int) -> LowerEnd:
    """The exact dual solution, with each KL rounded up to this many bits. The balances' prices shift the potential."""
    cuts = [{z: round_up(kl, bits) for z, kl in weights_of(strict, each).items()} for each in confusing]
    dual = flow_program(communicating, strict).optimum(cuts).dual
    potential = shifted(communicating, strict.bias, [-price for price in dual[len(cuts) :]])
    binding = sorted((k for k in range(len(cuts)) if dual[k]), key=lambda k: confusing[k].pair)
    return LowerEnd(potential, [confusing[k] for k in binding], [round_down(dual[k], 2 * bits) for k in binding])


def with_policy(communicating: CommunicatingClass, alternative: Alternative) -> Alternative:
    """If it has no policy, give it an optimal one, and name a changed pair that this policy keeps playing."""
    if alternative.policy:
        return alternative
    psi = communicating.model.changed(alternative.changes)
    policy = optimality.solve(psi, communicating.solution.policy).policy
    recurrent = set().union(*evaluate(psi, policy).chain.recurrent_classes)
    recurrent &= communicating.states
    played = [(x, a) for x, a in (alternative.pair, *alternative.changes) if x in recurrent and policy[x] == a]
    return replace(alternative, pair=played[0] if played else alternative.pair, policy=policy)


class Pool:
    """Candidates for the lower end, and in floating point the cheapest flow that tells φ from all of them."""

    def __init__(self, model: Arrays, conditions: Sequence[Condition], progress: Progress) -> None:
        self.model, self.conditions, self.progress = model, conditions, progress
        self.candidates: list[Candidate] = []
        self.flow = Flow(0, np.ones(len(model.costly)), np.zeros(0))

    def add(self, candidates: Iterable[Candidate]) -> bool:
        """Whether they raise the lower end noticeably. If floating point fails, they stay in the pool unpriced."""
        before = self.flow
        usable = [each for each in candidates if np.isfinite(each.weights).all() and each.weights.any()]
        if before.cost:
            usable = [each for each in usable if each.weights @ before.rates < 1 - 1e-6]
        if not usable:
            return False
        self.candidates += usable
        cuts = np.array([each.weights for each in self.candidates])
        with suppress(ArithmeticError):
            units = before.rates if before.cost else self.model.flow_above(_first_rates(cuts))
            self.flow = self.model.cheapest_flow(sparse.csr_array(cuts), units)
            self.progress(f"the lower end is about {self.flow.cost:.4g}")
        return self.flow.cost > (1 + 3e-4) * before.cost

    def add_exact(self, alternatives: Iterable[Alternative]) -> bool:
        setting, candidates = self.model.setting, []
        for alternative in alternatives:
            weights = weights_of(setting, alternative)
            floats = np.array([float(weights.get(z, 0)) for z in setting.suboptimal])
            candidates.append(Candidate(floats, partial(with_policy, self.model.communicating, alternative), True))
        return self.add(candidates)

    def spread_changes(self, routes: Routes) -> None:
        """Add models that change several pairs, until they no longer help. A large model takes its starts in turns."""
        count = len(self.model.costly)
        size = min(count, max(_BATCH_ENTRIES // len(self.model.states) ** 2, 1))
        idle = 0
        for number in range(_MOST_ROUNDS):
            starts = (number * size + np.arange(size)) % count
            idle = 0 if self.add(whole_policy_models(routes, starts, self.flow.rates)) else idle + 1
            if idle * size >= count or idle >= 3:
                break

    def search_within_structure(self, routes: Routes) -> None:
        """Add models inside a general structure, by the convex programs of `search.structured`."""
        cases = list(_cases(routes, self.conditions))
        for _ in range(_MOST_CONVEX_ROUNDS):
            rates = self.model.by_pair(self.flow.rates + 1e-3 * self.flow.rates.mean())
            enough = Fraction(99, 100) if self.candidates else Fraction(10**9)
            found: list[Alternative] = []
            for case in cases:
                with within_float_range():
                    found += [alternative for _, alternative in case.answer(Question(rates, 1e-6, enough)).alternatives]
            if not self.add_exact(found):
                break

    def lower_end(self) -> LowerEnd:
        """Price exactly the confusing models among those that bind. Those that were found exactly stand behind them."""
        slack = {each for each, price in zip(self.candidates, self.flow.prices) if price < 1e-7 * self.flow.cost}
        kept = [each for each in self.candidates if each.is_exact or each not in slack]
        confusing = []
        for number, candidate in enumerate(kept, 1):
            self.progress(f"checking confusing model {number} of {len(kept)}")
            alternative = candidate.exact()
            with suppress(FalseProof):
                check_better_policy(self.model.setting, self.conditions, alternative)
                confusing.append(alternative)
        self.progress("pricing the confusing models")
        return priced(self.model.communicating, self.model.setting, confusing, _BITS)


def _cases(routes: Routes, conditions: Sequence[Condition]) -> Iterator[Subproblem]:
    """ψ is confusing if z = (x, a) passes g + u_x(x), and no pair of the best route back to x loses value under u_x."""
    pairs = routes.model.setting.suboptimal
    regions: dict[int, Region] = {}
    for (x, a), policy, setting in routes.exact():
        if x not in regions:
            route = [target_at(setting, z) for z in pairs if z[0] != x and policy[z[0]] == z[1]]
            no_loss = [
                Linear({name: -k for name, k in step.terms.items()}, -step.threshold, "the route loses no value")
                for step in route
            ]
            regions[x] = Region(setting, [*conditions, *no_loss])
        yield Subproblem(regions[x], target_at(setting, (x, a)))


def _first_rates(cuts: Array) -> Array:
    largest = cuts.max(axis=0)
    return np.array(1 / np.where(largest > 0, largest, largest.max()))
