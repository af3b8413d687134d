"""Confusing models inside a general structure, by the convex programs of `search.structured`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from structured_rl.search.communicating.lower import Pool
from structured_rl.search.communicating.routes import Routes
from structured_rl.search.structured.cases import Question, Subproblem
from structured_rl.search.structured.regions import Region
from structured_rl.spec.structure import Condition, Linear
from structured_rl.witness.proofs import Alternative
from structured_rl.witness.targets import target_at

_MOST_ROUNDS = 8


def add_models_within(pool: Pool, routes: Routes) -> None:
    cases = list(_cases(routes, pool.conditions))
    for _ in range(_MOST_ROUNDS):
        rates = pool.model.by_pair(pool.flow.rates + 1e-3 * pool.flow.rates.mean())
        enough = Fraction(99, 100) if pool.candidates else Fraction(10**9)
        found: list[Alternative] = []
        for case in cases:
            with suppress(ArithmeticError), np.errstate(all="raise", under="ignore"):
                found += [alternative for _, alternative in case.answer(Question(rates, 1e-6, enough)).alternatives]
        if not pool.add_exact(found):
            break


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
