"""Putting one case to an adapter, and shrinking a case that it fails."""

import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from time import monotonic
from typing import Any

from structured_rl.errors import Undecided
from structured_rl.exact.rationals import ZERO
from structured_rl_check.conformance.adapters.contract import Adapter, Crash, Declaration, Hang, NoAnswer, NotJudged
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.inputs.del_inputs import RunInput
from structured_rl_check.conformance.inputs.flat_inputs import KlInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.inputs.simplifying import Case, Input
from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation
from structured_rl_check.conformance.operations.conditioning import WELL_CONDITIONED, Conditioning
from structured_rl_check.conformance.operations.judging import Terms, Wrong
from structured_rl_check.conformance.results import Judgement

MAX_INTERRUPTIONS = 4
"""After this many hangs and crashes an operation is given up, and the next one starts."""
SHRINK_CALLS = 1000
SHRINK_SECONDS = 5
ENUMERABLE_POLICIES = 256
IMPATIENCE = 10
"""Once a timeout would prove nothing more, the wait is this many times shorter."""
RUN_PATIENCE = 10
"""A call that runs a learner for hundreds of steps may take this many times longer."""
TOO_SLOW = "no answer in time on a large or slowly mixing model; --timeout allows longer"

_DOMAINS = "ergodic", "communicating", "all"


@dataclass(frozen=True)
class Examiner:
    adapter: Adapter
    declared: Declaration
    tolerance: Fraction
    timeout: float
    interrupted: Counter[str] = field(default_factory=Counter)
    """The hangs and crashes of each operation so far."""

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.declared, self.tolerance, self._consult)

    def prepared(self, subject: Input) -> Input:
        """The input as the adapter really receives it."""
        if isinstance(subject, ModelInput) and self.declared.ragged is False:
            subject = subject.padded()
        if isinstance(subject, RunInput) and self.declared.del_variant != "del-lip":
            subject = replace(subject, model=subject.model.reduced_to(()))
        return subject if self.terms.exact else subject.in_doubles()

    def can_ask(self, operation: AnyOperation, subject: Input) -> bool:
        if not isinstance(subject, operation.subject):
            return False
        if isinstance(subject, ModelInput) and _DOMAINS.index(subject.domain) > _DOMAINS.index(self.declared.domain):
            return False
        return operation.applies(subject, self.declared)

    def examine(self, operation: AnyOperation, case: Case) -> Judgement:
        """Raises `NotJudged` where a failure would be unfair, and `Declined` if the adapter does."""
        arguments = operation.arguments(case.input)
        judgement = self._judge(operation, case, arguments)
        if judgement.kind != "right" or self.terms.exact or operation.subject is not ModelInput:
            return judgement
        whole = _with_integer_rewards(arguments)
        if whole and (again := self._judge(operation, case, whole)).kind != "right":
            return replace(again, message=f"with the rewards as integers, {again.message}", as_integers=True)
        return judgement

    def _judge(self, operation: AnyOperation, case: Case, arguments: Mapping[str, object]) -> Judgement:
        answer = None
        try:
            answer = self._ask(operation.name, arguments)
            operation.judge(case.input, answer, self.terms)
        except (NoAnswer, Wrong) as error:
            if isinstance(case.input, KlInput) and min(case.input.q.values()) < sys.float_info.min:
                raise NotJudged("q has a subnormal entry") from None
            if isinstance(case.input, ModelInput) and error.kind != "wrong":
                self._excuse(operation, case, case.input, error)
            return Judgement(case, error.kind, str(error), answer, error if isinstance(error, Wrong) else None)
        except Undecided as cause:
            raise NotJudged(f"the reference cannot decide: {cause}") from None
        return Judgement(case, "right", "", answer)

    def shrunk(self, operation: AnyOperation, failure: Judgement) -> Judgement:
        """Greedy descent, to an input where no single simplification still fails in the same way."""
        hasty, deadline, smallest = self.impatient(), monotonic() + SHRINK_SECONDS, failure
        tried: set[Input] = set()
        candidates = smallest.case.input.simpler()
        while len(tried) < SHRINK_CALLS and monotonic() < deadline and (subject := next(candidates, None)):
            if (subject := self.prepared(subject)) in tried or not _is_smaller(subject, smallest):
                continue
            tried.add(subject)
            if self.can_ask(operation, subject) and (found := hasty._failing_like(failure, operation, subject)):
                smallest, candidates = found, subject.simpler()
        if failure.kind == "hang" and smallest is not failure:
            return self._failing_like(failure, operation, smallest.case.input) or failure
        return smallest

    def impatient(self) -> "Examiner":
        return replace(self, timeout=self.timeout / IMPATIENCE)

    def _ask(self, name: str, arguments: Mapping[str, object]) -> object:
        sent = [each if self.terms.exact else written(each, exact=False) for each in arguments.values()]
        try:
            return self.adapter.call(name, sent, self.timeout * (RUN_PATIENCE if name == "del_run" else 1))
        except (Hang, Crash):
            self.interrupted[name] += 1
            raise

    def _consult(self, name: str, subject: Input) -> object:
        """One operation that hangs must not make every case of another wait."""
        if self.interrupted[name] >= MAX_INTERRUPTIONS:
            raise NoAnswer(f"{name} was given up")
        examiner = self.impatient() if self.interrupted[name] else self
        return examiner._ask(name, OPERATIONS[name].arguments(subject))

    def _excuse(self, operation: AnyOperation, case: Case, model: ModelInput, error: NoAnswer | Wrong) -> None:
        if isinstance(error, Hang) and is_demanding(model):
            raise NotJudged(TOO_SLOW)
        refuses = isinstance(error, NoAnswer) and not isinstance(error, Hang)
        if refuses and model.is_ragged and self.declared.ragged is None:
            padded = self.examine(operation, replace(case, input=model.padded()))
            if padded.kind != error.kind:
                raise NotJudged("the adapter refuses action sets that differ by state")
        if operation.name != "is_ergodic":
            Conditioning(model, self.terms.rounding).require_resolvable()

    def _failing_like(self, failure: Judgement, operation: AnyOperation, subject: Input) -> Judgement | None:
        try:
            found = self.examine(operation, replace(failure.case, input=subject))
        except NotJudged:
            return None
        return found if (found.kind, found.as_integers) == (failure.kind, failure.as_integers) else None


def is_demanding(subject: Input) -> bool:
    """Enumerating policies and iterating values are right methods, and on these models they are slow."""
    if not isinstance(subject, ModelInput):
        return False
    return prod(subject.mdp.shape) > ENUMERABLE_POLICIES or Conditioning(subject, ZERO).kappa > WELL_CONDITIONED


def _with_integer_rewards(arguments: Mapping[str, Any]) -> dict[str, Any] | None:
    """None unless there are rewards, and all are whole. NumPy makes an array of integers from them."""
    rewards = {name: table for name, table in arguments.items() if name.endswith("rewards")}
    if not rewards or any(r != int(r) or abs(r) > 2**53 for table in rewards.values() for row in table for r in row):
        return None
    return {**arguments, **{name: [list(map(int, row)) for row in table] for name, table in rewards.items()}}


def _is_smaller(subject: Input, failure: Judgement) -> bool:
    """Each hang costs a wait, so it is shrunk in its dimensions only."""
    return subject.size < failure.case.input.size[: 2 if failure.kind == "hang" else None]
