"""V_z(η) for one target. Constraints join as models break them, and a union splits into one case per piece."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import ZERO
from structured_rl.search.structured.arguments import NO_MULTIPLIERS, completed, major
from structured_rl.search.structured.convex import ConvexProgram
from structured_rl.search.structured.regions import Region, is_hasty, is_large
from structured_rl.search.structured.systems import System, laws_named
from structured_rl.spec.covering import Rates
from structured_rl.witness.lagrangian import Target, carries_over
from structured_rl.witness.proofs import Alternative, Argument, Multipliers, Split


@dataclass(frozen=True)
class Question:
    """Bound V_z(η) to about this accuracy, or stop as soon as it is proved to be `enough`."""

    eta: Rates
    accuracy: float
    enough: Fraction | Infinity = INFINITY
    early: bool = False
    """Whether a case that falls short may stop at its first model, and prove nothing."""


@dataclass(frozen=True)
class Answer:
    """V_z(η) is at least `bound`, by `argument`. The alternatives are confusing models near the minimum."""

    bound: Fraction | Infinity = ZERO
    argument: Argument = NO_MULTIPLIERS
    alternatives: Sequence[tuple["Subproblem", Alternative]] = ()


class Subproblem:
    """The models of a region that meet one target. Only the `working` constraints are imposed, at first a few."""

    def __init__(self, region: Region, target: Target, working: Collection[int] = ()) -> None:
        self.region = region
        self.target = target
        self._inherited = working
        self._working: set[int] = set()
        self._program: ConvexProgram | None = None
        self._multipliers = NO_MULTIPLIERS
        self._split: tuple[int, list[Subproblem]] | None = None

    def answer(self, question: Question) -> Answer:
        if self._split:
            return self._by_pieces(*self._split, question)
        if known := self._known(question):
            return known
        region = self.region
        hasty = is_hasty(region.setting) and question.enough is not INFINITY
        own = [i for law in sorted(laws_named(self.target.terms)) for i in region.touching[law]]
        own += region.broken_by_phi
        if hasty:
            self._impose(region.around(own, self._inherited, all_equalities=False))
            if self._solve(question, hasty).value > 0.99 and (known := self._known(question)):
                return known
        self._impose(region.around(own, self._inherited))
        return self._with_a_model(question, hasty)

    def _with_a_model(self, question: Question, hasty: bool) -> Answer:
        region = self.region
        while True:
            program = self._solve(question, hasty)
            alternative = program.model(question.eta)
            self._multipliers = program.multipliers or self._multipliers
            broken = region.broken_by(alternative, self._working) if alternative else []
            if not (constraints := [i for i in broken if i in region.constraints]):
                break
            self._impose(region.around(constraints, self._working))
            if not hasty and (known := self._known(question)):
                return known
        if hasty:
            region.useful = region.equalities.intersection(major(self._multipliers).linear)
        if alternative and not broken and question.early:
            return Answer(alternatives=[(self, alternative)])
        known = self._evaluate(question.eta, self._multipliers)
        if alternative and not broken:
            return replace(known, alternatives=[(self, alternative)])
        if not broken or known.bound >= question.enough:
            return known
        self._split = broken[0], [Subproblem(piece, self.target, self._working) for piece in region.pieces(broken[0])]
        return self._by_pieces(*self._split, question)

    def _by_pieces(self, position: int, cases: Sequence["Subproblem"], question: Question) -> Answer:
        """The pieces nearest to φ go first. Their arguments are the simplest, and often carry over to the others."""
        start = len(self.region.conditions)
        pieces = [case.region.conditions[start:] for case in cases]
        answers = [Answer()] * len(cases)
        sufficient: list[int] = []
        for k in sorted(range(len(cases)), key=lambda k: len(cases[k].region.broken_by_phi)):
            if same := [j for j in sufficient if carries_over(answers[j].argument, start, pieces[j], pieces[k])]:
                answers[k] = replace(answers[same[0]], alternatives=())
                continue
            answers[k] = cases[k].answer(question)
            if answers[k].bound >= question.enough and is_hasty(self.region.setting):
                sufficient.append(k)
            elif answers[k].alternatives and question.early:
                return Answer(alternatives=answers[k].alternatives)
        return Answer(
            min((answer.bound for answer in answers), default=INFINITY),
            Split(position, [answer.argument for answer in answers]),
            [found for answer in answers for found in answer.alternatives],
        )

    def _known(self, question: Question) -> Answer | None:
        """What the last multipliers prove, if it is enough. The major ones alone are quicker to check."""
        if self._program and self._program.is_empty:
            return self._evaluate(question.eta, self._multipliers)
        if question.enough is INFINITY or self._multipliers is NO_MULTIPLIERS:
            return None
        multipliers = major(self._multipliers) if is_hasty(self.region.setting) else self._multipliers
        known = self._evaluate(question.eta, multipliers)
        return known if known.bound >= question.enough else None

    def _impose(self, constraints: set[int]) -> None:
        if not constraints <= self._working:
            self._working |= constraints
            self._program = None

    def _solve(self, question: Question, hasty: bool) -> ConvexProgram:
        """The program of the working constraints, solved in floats. Also updates the multipliers."""
        region = self.region
        hint = region.last_steps if laws_named(self.target.terms) <= set(region.last_steps) else {}
        if self._program is None:
            self._working.update(i for law in hint for i in region.touching[law])
            constraints = {i: region.constraints[i] for i in sorted(self._working)}
            system = System(region.setting, constraints, self.target, region.pinned)
            self._program = ConvexProgram(system, region.conditions)
        self._program.solve(question.eta, question.accuracy, hint, hasty)
        if is_large(region.setting):
            region.last_steps = self._program.steps()
        self._multipliers = self._program.multipliers or self._multipliers
        return self._program

    def _evaluate(self, eta: Rates, multipliers: Multipliers) -> Answer:
        bound, argument = completed(self.region.setting, self.region.conditions, self.target, eta, multipliers)
        return Answer(bound, argument) if bound > 0 else Answer()
