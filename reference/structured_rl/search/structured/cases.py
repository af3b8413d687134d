"""V_z(η) for one target. Constraints join as models break them, and a union splits into one case per piece."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import ZERO
from structured_rl.search.structured.arguments import NO_MULTIPLIERS, completed
from structured_rl.search.structured.convex import ConvexProgram
from structured_rl.search.structured.quadratic import Array, QuadraticSolver
from structured_rl.search.structured.systems import Law, System, laws_named, laws_of
from structured_rl.spec.covering import Rates
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import AnyOf, Condition, Linear
from structured_rl.witness.proofs import Alternative, Argument, Split
from structured_rl.witness.targets import Target

_FIRST_CONSTRAINTS = 48
_SMALL_MODEL = 400
"""Up to this many transition probabilities, the search takes no shortcut that would move its rates."""


def is_large(phi: MDP) -> bool:
    return len(phi.pairs) * len(phi.states) > _SMALL_MODEL


class Region:
    """A list of conditions, indexed by the laws that they tie together. Optimal and pinned pairs cannot move."""

    def __init__(self, setting: Setting, conditions: Sequence[Condition], pinned: Collection[Pair] = ()) -> None:
        self.setting = setting
        self.conditions = conditions
        self.pinned = pinned = {*pinned, *filter(setting.is_optimal, setting.pairs)}
        self.constraints = {i: each for i, each in enumerate(conditions) if not isinstance(each, AnyOf)}
        self.unions = [i for i, each in enumerate(conditions) if isinstance(each, AnyOf)]
        self.laws = {i: sorted(law for law in laws_of(c) if law[0] not in pinned) for i, c in self.constraints.items()}
        self.touching: dict[Law, list[int]] = defaultdict(list)
        for i, laws in self.laws.items():
            for law in laws:
                self.touching[law].append(i)
        self.broken_by_phi = [i for i, each in self.constraints.items() if not each.holds(setting.model)]
        self.solver = QuadraticSolver()
        self.last_steps: dict[Law, Array] = {}
        """In a large model, the steps of the laws that the last solution moved. The next case starts from them."""

    def around(self, seeds: Iterable[int], known: Collection[int]) -> set[int]:
        """The seeds, every equality linked to them, and their nearest neighbours until the set has doubled."""
        queue = list(seeds)
        chosen = {*known, *queue}
        budget = max(2 * len(chosen), _FIRST_CONSTRAINTS)
        visited: set[Law] = set()
        for i in queue:
            neighbours = [j for law in self.laws[i] if law not in visited for j in self.touching[law]]
            visited.update(self.laws[i])
            for j in neighbours:
                constraint = self.constraints[j]
                is_equality = isinstance(constraint, Linear) and constraint.equality
                if j not in chosen and (is_equality or len(chosen) < budget):
                    chosen.add(j)
                    queue.append(j)
        return chosen

    def broken_by(self, alternative: Alternative, met: Collection[int] = ()) -> list[int]:
        """The positions of the conditions that a model breaks, apart from some that it is known to meet."""
        psi = self.setting.model.changed(alternative.changes)
        touched = [i for z in alternative.changes for i in (*self.touching[z, "p"], *self.touching[z, "q"])]
        in_doubt = {*touched, *self.broken_by_phi, *self.unions}.difference(met)
        return [i for i in sorted(in_doubt) if not self.conditions[i].holds(psi)]


@dataclass(frozen=True)
class Answer:
    """V_z(η) is at least `bound`, by `argument`. The alternatives are confusing models near the minimum."""

    bound: Fraction | Infinity
    argument: Argument
    alternatives: Sequence[tuple["Subproblem", Alternative]] = ()


class Subproblem:
    """The models of a region that meet one target. Only the `working` constraints are imposed, at first a few."""

    def __init__(self, region: Region, target: Target, working: Collection[int] = ()) -> None:
        self.region = region
        self.target = target
        own = [i for law in sorted(laws_named(target.terms)) for i in region.touching[law]]
        self._working = region.around([*own, *region.broken_by_phi], working)
        self._program: ConvexProgram | None = None
        self._multipliers = NO_MULTIPLIERS
        self._split: tuple[int, list[Subproblem]] | None = None

    def answer(self, eta: Rates, accuracy: float, enough: Fraction | Infinity) -> Answer:
        """Bound V_z(η) to about this accuracy, or stop as soon as it is proved to be `enough`."""
        while self._split is None:
            if known := self._without_solving(eta, enough):
                return known
            alternative = self._minimiser(eta, accuracy)
            broken = self.region.broken_by(alternative, self._working) if alternative else []
            if constraints := [i for i in broken if i in self.region.constraints]:
                self._working = self.region.around(constraints, self._working)
                self._program = None
                continue
            known = self._evaluate(eta)
            if alternative and not broken:
                return Answer(known.bound, known.argument, [(self, alternative)])
            if not broken or known.bound >= enough:
                return known
            self._split = broken[0], list(self._pieces(broken[0]))
        union, cases = self._split
        answers = [case.answer(eta, accuracy, enough) for case in cases]
        return Answer(
            min((answer.bound for answer in answers), default=INFINITY),
            Split(union, [answer.argument for answer in answers]),
            [found for answer in answers for found in answer.alternatives],
        )

    def _without_solving(self, eta: Rates, enough: Fraction | Infinity) -> Answer | None:
        """What the last multipliers prove, if it is enough."""
        if self._program and self._program.is_empty:
            return self._evaluate(eta)
        if enough is INFINITY or self._multipliers is NO_MULTIPLIERS:
            return None
        known = self._evaluate(eta)
        return known if known.bound >= enough else None

    def _minimiser(self, eta: Rates, accuracy: float) -> Alternative | None:
        """A model that meets the working constraints, if there is one. Also updates the multipliers."""
        region = self.region
        hint = region.last_steps if laws_named(self.target.terms) <= set(region.last_steps) else {}
        if self._program is None:
            self._working.update(i for law in hint for i in region.touching[law])
            constraints = {i: region.constraints[i] for i in sorted(self._working)}
            system = System(region.setting, constraints, self.target, region.pinned)
            self._program = ConvexProgram(system, region.conditions, eta, region.solver)
        program = self._program
        alternative = program.minimiser(eta, accuracy, hint)
        if is_large(region.setting.model):
            region.last_steps = program.steps()
        self._multipliers = program.multipliers or self._multipliers
        return alternative

    def _evaluate(self, eta: Rates) -> Answer:
        bound, argument = completed(self.region.setting, self.region.conditions, self.target, eta, self._multipliers)
        return Answer(bound, argument) if bound > 0 else Answer(ZERO, NO_MULTIPLIERS)

    def _pieces(self, position: int) -> Iterator["Subproblem"]:
        region, union = self.region, self.region.conditions[position]
        assert isinstance(union, AnyOf)
        for piece in union.pieces:
            within_piece = Region(region.setting, [*region.conditions, *piece], region.pinned)
            yield Subproblem(within_piece, self.target, self._working)
