"""A claim: one statement, where the paper makes it, and how it earns its verdict."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import ClassVar, Generic, Literal, Self, TypeAlias, TypeVar, get_args

from structured_rl_check.claims.sampling import Outcome, Property

Verdict: TypeAlias = Literal["proved", "exhausted", "sampled", "refuted", "asymptotic"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

Steps: TypeAlias = Iterable[tuple[str, bool]]
"""Statements, each with the result of its exact check."""
Grid: TypeAlias = Iterable[tuple[Mapping[str, object], Outcome]]
"""Every case of a finite grid, with its outcome."""

Check = TypeVar("Check")


@dataclass(frozen=True)
class Statement(Generic[Check]):
    """Use an instance as a decorator on the function that checks it."""

    id: str
    """Permanent."""
    section: str
    place: str
    text: str
    given: str
    """The hypotheses."""

    checks: tuple[Check, ...] = field(default=(), repr=False, kw_only=True)

    verdict: ClassVar[Verdict]

    def __call__(self, check: Check) -> Self:
        return replace(self, checks=(check,))

    @property
    def check(self) -> Check:
        return self.checks[0]


@dataclass(frozen=True, kw_only=True)
class Proved(Statement[Callable[[], Steps]]):
    verdict = "proved"
    assumes: tuple[str, ...] = ()
    """Textbook facts that are used without proof."""


@dataclass(frozen=True, kw_only=True)
class Exhausted(Statement[Callable[[], Grid]]):
    """Its hypotheses state the grid."""

    verdict = "exhausted"


@dataclass(frozen=True, kw_only=True)
class Sampled(Statement[Property]):
    verdict = "sampled"
    twin: str
    """A false statement nearby, which the same generator must refute."""
    share: Fraction = Fraction(1)
    """The part of the requested examples that it runs. Costly properties run fewer."""


@dataclass(frozen=True, kw_only=True)
class Refuted(Statement[Callable[[], Steps]]):
    """Its steps check a stored counterexample."""

    verdict = "refuted"
    corrected: str
    """The id of the claim that holds instead."""


@dataclass(frozen=True, kw_only=True)
class Asymptotic(Statement[Callable[[], Iterable[str]]]):
    """Its check only reports a simulation, which decides nothing."""

    verdict = "asymptotic"
    ingredients: tuple[str, ...]
    """The ids of the finite claims that bear on it."""


Claim: TypeAlias = Proved | Exhausted | Sampled | Refuted | Asymptotic
