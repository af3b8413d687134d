"""Running a property under Hypothesis, while counting the cases that could have failed, and showing one that did."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from tempfile import TemporaryDirectory
from typing import TypeAlias, TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import HypothesisException, Unsatisfiable

from structured_rl.errors import Undecided
from structured_rl.exact.enclosures import Real
from structured_rl.exact.functions import round_down
from structured_rl.exact.rationals import exact_text
from structured_rl.formats.json_models import to_document
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure
from structured_rl_check.strategies.laws import HypothesisDraws

Value = TypeVar("Value")

PHASES = [Phase.generate, Phase.target, Phase.shrink]
TWIN_BUDGET = 2000
"""The cases within which a false twin must be refuted."""


@dataclass(frozen=True)
class Outcome:
    """What a property says about one case."""

    holds: bool | None
    """None when it stayed undecided."""
    nontrivial: bool = True
    """The case met the premise in a way that could have failed."""
    slack: Real | None = None
    """For an inequality, how far it was from failing."""
    twin: Callable[[], object] = lambda: True
    """Whether the false twin holds on this case."""


VACUOUS = Outcome(holds=True, nontrivial=False)


@dataclass(frozen=True)
class SampledCase:
    """Draws the values of one case, and remembers by name those that a counterexample should show."""

    draws: HypothesisDraws
    values: dict[str, object] = field(default_factory=dict)

    def draw(self, strategy: st.SearchStrategy[Value], name: str | None = None) -> Value:
        value = self.draws.draw(strategy)
        return value if name is None else self.show(name, value)

    def show(self, name: str, value: Value) -> Value:
        self.values[name] = value
        return value


Property: TypeAlias = Callable[[SampledCase], Outcome]


@dataclass(frozen=True)
class CaseCounts:
    cases: int = 0
    nontrivial: int = 0
    undecided: int = 0
    least_slack: Fraction | None = None
    """After a failure it is negative, or None: the room that other cases had would only mislead."""
    twin_refuted: bool = False
    failed: bool = False

    def __add__(self, other: "CaseCounts") -> "CaseCounts":
        failed = self.failed or other.failed
        slacks = [slack for slack in (self.least_slack, other.least_slack) if slack is not None]
        if failed:
            slacks = [slack for slack in slacks if slack < 0]
        return CaseCounts(
            self.cases + other.cases,
            self.nontrivial + other.nontrivial,
            self.undecided + other.undecided,
            min(slacks, default=None),
            self.twin_refuted or other.twin_refuted,
            failed,
        )

    @property
    def is_vacuous(self) -> bool:
        """Under a tenth of the cases could have failed."""
        return self.nontrivial == 0 or 10 * self.nontrivial < self.cases


class Counterexample(Exception):
    """A case on which the property is false, or on which it raised the exception that is this one's cause."""

    def __init__(self, values: dict[str, object], slack: Real | None = None) -> None:
        super().__init__(values)
        self.values = values
        self.slack = slack


def sample(check: Property, examples: int, seed: int) -> tuple[CaseCounts, Counterexample | None]:
    """The counts up to the first failure, if there is one, and that failure shrunk."""
    counts, failed = CaseCounts(), False

    def test(case: SampledCase) -> None:
        nonlocal counts, failed
        try:
            outcome = _decide(check, case)
        except Counterexample:
            failed = True
            raise
        if not failed:
            counted = _count(outcome, ask_twin=not counts.twin_refuted)
            counts += counted
            if counted.least_slack is not None:
                hypothesis.target(-float(min(counted.least_slack, Fraction(10**9))))

    try:
        _run(test, examples, seed, PHASES)
    except Counterexample as found:
        return counts + CaseCounts(cases=1, nontrivial=1, least_slack=_rounded(found.slack), failed=True), found
    return counts, None


def refutes_twin(check: Property) -> bool:
    """Whether the property's own generator reaches a case on which its twin is false."""

    def test(case: SampledCase) -> None:
        if not check(case).twin():
            raise Counterexample(case.values)

    try:
        _run(test, TWIN_BUDGET, 0, [Phase.generate])
    except Counterexample:
        return True
    return False


def printable(values: Mapping[str, object]) -> dict[str, object]:
    """The values of a case. Each model becomes a model file that carries the structure, and all else becomes text."""
    given = values.get("structure")
    structure = given if isinstance(given, Structure) else None
    has_model = any(isinstance(value, MDP) for value in values.values())
    return {
        name: to_document(value, structure) if isinstance(value, MDP) else _text(value)
        for name, value in values.items()
        if name != "structure" or not has_model
    }


def value_lines(values: Mapping[str, object]) -> list[str]:
    """Printable values, one to a line."""
    return [f"{name} = {v}" if isinstance(v, str) else f"{name}.json: {json.dumps(v)}" for name, v in values.items()]


def _text(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_text(entry)}" for key, entry in value.items()) + "}"
    return exact_text(value) if isinstance(value, Fraction) else str(value)


def _decide(check: Property, case: SampledCase) -> Outcome:
    try:
        outcome = check(case)
    except Undecided:
        return Outcome(None)
    except HypothesisException:
        raise
    except Exception as error:
        raise Counterexample(case.values) from error
    if outcome.holds is not None and not outcome.holds:
        raise Counterexample(case.values, outcome.slack)
    return outcome


def _count(outcome: Outcome, ask_twin: bool) -> CaseCounts:
    if outcome.holds is None:
        return CaseCounts(cases=1, undecided=1)
    return CaseCounts(
        cases=1,
        nontrivial=int(outcome.nontrivial),
        least_slack=_rounded(outcome.slack) if outcome.nontrivial else None,
        twin_refuted=ask_twin and not outcome.twin(),
    )


def _rounded(slack: Real | None) -> Fraction | None:
    return None if slack is None else round_down(slack, 20)


@st.composite
def _cases(draw: st.DrawFn) -> SampledCase:
    """As `st.data()`, without its record of each draw, which costs more than the draw."""
    return SampledCase(HypothesisDraws(draw))


def _run(test: Callable[[SampledCase], None], examples: int, seed: int, phases: list[Phase]) -> None:
    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(_cases())
    def run(case: SampledCase) -> None:
        test(case)

    with _scratch_storage(), suppress(Unsatisfiable):
        run()


@contextmanager
def _scratch_storage() -> Iterator[None]:
    """Even without a database, Hypothesis would leave a cache in the current folder."""
    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)
