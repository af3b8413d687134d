"""A claim: one statement, where the paper makes it, and how it earns its verdict."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar, Generic, Literal, Self, TypeAlias, TypeVar, get_args

from structured_rl_check.claims.sampling import Outcome, Property

ClaimVerdict: TypeAlias = Literal["proved", "algebra", "exhausted", "sampled", "example", "refuted", "asymptotic"]
VERDICTS: tuple[ClaimVerdict, ...] = get_args(ClaimVerdict)

Erratum: TypeAlias = Literal["error", "typo", "caveat"]
"""A caveat rules out a reading or an extension that the paper itself does not assert."""
ERRATA: tuple[Erratum, ...] = get_args(Erratum)

Facts: TypeAlias = Iterable[tuple[str, bool]]
"""Sentences, each with the result of its exact check."""
Grid: TypeAlias = Iterable[tuple[Mapping[str, object], Outcome]]
"""Every case of a finite grid, with its outcome."""

Function = TypeVar("Function")


@dataclass(frozen=True)
class Statement(Generic[Function]):
    """Use an instance as a decorator on the function that checks it."""

    id: str
    """Permanent."""
    section: str
    place: str
    text: str
    given: str
    """The hypotheses."""

    theorems: tuple[str, ...] = field(default=(), kw_only=True)
    """The names in Statements.v of the Coq theorems that prove it, or that refute it."""
    checks: tuple[Function, ...] = field(default=(), repr=False, kw_only=True)

    verdict: ClassVar[ClaimVerdict]

    def __call__(self, check: Function) -> Self:
        return replace(self, checks=(check,))

    @property
    def check(self) -> Function:
        return self.checks[0]

    @property
    def label(self) -> str:
        """The one word that a table shows."""
        return self.verdict


@dataclass(frozen=True, kw_only=True)
class Sampled(Statement[Property]):
    """Its check is a Hypothesis property."""

    verdict: ClassVar[ClaimVerdict] = "sampled"
    twin: str
    """A false statement nearby, which the same generator must refute."""
    share: Fraction = Fraction(1)
    """The part of the requested examples that it runs. Costly properties run fewer."""


@dataclass(frozen=True, kw_only=True)
class Proved(Sampled):
    """Its theorems state at least its text. The property tests that the Python behaves as they say."""

    verdict = "proved"
    tested: str
    """What the property checks, which may be more or less than the theorems state."""


@dataclass(frozen=True, kw_only=True)
class Algebra(Statement[Callable[[], Facts]]):
    """SymPy checks it for all values, by calling the specification's own functions on symbols."""

    verdict = "algebra"
    assumes: tuple[str, ...] = ()
    """Facts that are used without proof."""


@dataclass(frozen=True, kw_only=True)
class Exhausted(Statement[Callable[[], Grid]]):
    """Its hypotheses state the grid."""

    verdict = "exhausted"


@dataclass(frozen=True, kw_only=True)
class WorkedExample(Statement[Callable[[], Facts]]):
    """It is checked on one stored instance, which its hypotheses state."""

    verdict = "example"


@dataclass(frozen=True, kw_only=True)
class Refuted(Statement[Callable[[], Facts]]):
    """Its check confirms a stored counterexample. A limit is refuted by Coq, and the check then shows the cause."""

    verdict = "refuted"
    erratum: Erratum
    paper: str
    """How the refuted sentence relates to what the paper says."""
    corrected: str
    """The id of the claim that holds instead."""

    @property
    def label(self) -> str:
        return self.erratum


@dataclass(frozen=True, kw_only=True)
class Asymptotic(Statement[Callable[[], Iterable[str]]]):
    """Its check only reports a simulation, which decides nothing."""

    verdict = "asymptotic"
    ingredients: tuple[str, ...]
    """The ids of the finite claims that bear on it."""


Claim: TypeAlias = Sampled | Algebra | Exhausted | WorkedExample | Refuted | Asymptotic
