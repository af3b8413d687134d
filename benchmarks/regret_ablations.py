"""What each difference between del-repaired and the paper is worth: its regret with that one difference undone.

python -m benchmarks.regret_ablations [--models MODEL …] [--only VARIANT]
"""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import structured_rl
from benchmarks.regret import parser
from structured_rl.exact.functions import round_up
from structured_rl.exact.infinity import INFINITY
from structured_rl.search.bases import propose_basis
from structured_rl.simulation.executors import open_executor
from structured_rl.simulation.repaired import SCALE, Repaired, pooled
from structured_rl.spec import algorithm
from structured_rl.spec.covering import Covering, allocate
from structured_rl.spec.estimates import Counts
from structured_rl.spec.relaxations import value_spread

MODELS = "two-cluster:16", "bandit:1/2,2/5", "river-swim-ergodic"


class CutAtZeta(Repaired):
    """An action whose gap is at most ζ has the rate ∞."""

    def _make_review(self, x, plan):
        review, zeta = super()._make_review(x, plan), algorithm.printed_zeta(self.t)
        cut = [a for a, gap in enumerate(review.gaps or ()) if gap <= zeta]
        return replace(review, candidates=tuple(sorted({*review.candidates, *cut})))


class Monotonized(Repaired):
    """The plan and the exploited action keep to C, and that action is played until it has log² N(x) + 1 plays."""

    def _allowed(self, x):
        return algorithm.well_sampled(self.counts.plays[x], algorithm.log_squared(sum(self.counts.plays[x]) + 1))

    def _make_plan(self):
        restricted = self._pooled_model(states := range(len(self.shape))).restricted([*map(self._allowed, states)])
        return replace(super()._make_plan(), bias=structured_rl.solve(restricted).bias)

    def _make_review(self, x, plan):
        if (review := super()._make_review(x, plan)).gaps is None:
            return review
        best = min(self._allowed(x), key=review.gaps.__getitem__)
        behind = review.plays[best] < algorithm.log_squared(sum(review.plays) + 1) + 1
        return replace(review, candidates=(best,) if behind else tuple(sorted({*review.candidates, best})))


class PrintedEstimate(Repaired):
    def _is_unknown(self, z):
        plays = self.counts.plays[z[0]]
        return super()._is_unknown(z) or plays[z[1]] < algorithm.estimation_level(sum(plays) + 1)


class GlobalProgram(Repaired):
    """One Exploit test for all states, and the rates of one linear program, both renewed with each plan."""

    def _make_plan(self):
        plan, phi = super()._make_plan(), self._estimate(self.counts)
        model, span = self._pooled_model(range(len(self.shape))), plan.bias.highest
        values = model.table(lambda z: model[z].value(plan.bias))
        gaps = {(x, a): gap for x, a in phi.pairs if (gap := max(values[x]) - values[x][a])}
        means, rows, self._uncoverable, covered = {z: (phi[z].r, phi[z].p @ plan.bias) for z in phi.pairs}, [], [], True
        for target in gaps:
            top = max(values[target[0]])
            evidence, level = self._coverage(target, top, span, means.get)
            near = ((z, top - value_spread(span, Fraction(c, SCALE))) for c, z in self._near[target] if z in gaps)
            row = {z: w for z, u in near if (w := self._weight(*means[z], u, span))}
            covered = covered and evidence > level
            if not row:
                self._uncoverable.append(target)
            elif level > 0 and INFINITY not in row.values():
                rows.append({z: round_up(w / level, 24) for z, w in row.items()})
        costs = {z: round_up(gap, 24) for z, gap in gaps.items()}
        self._rates = allocate(costs, Covering(rows), propose_basis).rates if rows and not covered else {}
        return plan

    def _make_review(self, x, plan):
        if (review := super()._make_review(x, plan)).gaps is None:
            return review
        free = [not gap or (x, a) in self._uncoverable for a, gap in enumerate(review.gaps)]
        wanted = (a for a, n in enumerate(review.plays) if free[a] or n < self._rates.get((x, a), 0))
        return replace(review, candidates=tuple(wanted))


class PrintedLevel(Repaired):
    def _level(self, visits, telling_plays):
        return algorithm.exploration_level(Fraction(1), self.t)


class NoHeadStart(Repaired):
    def _level(self, visits, telling_plays):
        return algorithm.log(Fraction(visits, telling_plays))


class PrintedConstant(Repaired):
    def _weight(self, r, m, u, span):
        return max(u - r - m, 0) ** 2 / (2 * (span + 1) ** 2)


class SharpWeights(Repaired):
    def _weight(self, r, m, u, span):
        return 2 * max(u - r - m, 0) ** 2 / (1 + span**2)


class NoPooling(Repaired):
    def _is_unknown(self, z):
        return not self.counts.plays[z[0]][z[1]]

    def _pooled_model(self, states):
        rows = list(self.counts.tallies)
        for x in states:
            rows[x] = [pooled(self.counts, [(0, (x, a))], 1) for a in range(self.shape[x])]
        return self._estimate(Counts(rows))


class NoImaginaryPlay(Repaired):
    imaginary_plays = 0


class Eager(Repaired):
    growth = Fraction(1, 40)


VARIANTS = (
    *(Repaired, CutAtZeta, Monotonized, PrintedEstimate, GlobalProgram, PrintedLevel, NoHeadStart),
    *(PrintedConstant, SharpWeights, NoPooling, NoImaginaryPlay, Eager),
)


def make(variant, structure, states, actions):
    return variant((actions,) * states, structure)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--models", nargs="+", default=MODELS)
    arguments.add_argument("--only", choices=[variant.__name__ for variant in VARIANTS])
    options = arguments.parse_args()
    with open_executor(options.workers) as executor:
        for variant in (variant for variant in VARIANTS if options.only in (None, variant.__name__)):
            cells = []
            for mdp, structure in map(structured_rl.load, options.models):
                regret = structured_rl.simulate(
                    mdp,
                    learners={variant.__name__: partial(make, variant, structure)},
                    steps=options.steps,
                    seeds=options.seeds,
                    executor=executor,
                ).regret(variant.__name__)
                cells.append(f"{float(regret.mean):,.0f} ({float(regret.worst):,.0f})")
            print(variant.__name__, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
