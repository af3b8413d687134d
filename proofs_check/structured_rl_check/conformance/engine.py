"""One run: every case of every operation that the adapter offers."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from structured_rl.errors import InputError
from structured_rl.exact.rationals import Number, rational
from structured_rl.search.progress import Progress, silent
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure
from structured_rl_check.conformance.adapters.contract import Adapter, Declaration, UnusableAdapter, handshake
from structured_rl_check.conformance.adapters.host import adapter_of
from structured_rl_check.conformance.adapters.in_process import InProcess
from structured_rl_check.conformance.adapters.process import Process, python_command
from structured_rl_check.conformance.cases.case_files import read_cases
from structured_rl_check.conformance.cases.generated import generated
from structured_rl_check.conformance.cases.stored import stored_histories
from structured_rl_check.conformance.cases.vectors import vectors
from structured_rl_check.conformance.coverage import exercised
from structured_rl_check.conformance.examiner import MAX_INTERRUPTIONS, TOO_SLOW, Examiner, is_demanding
from structured_rl_check.conformance.findings import findings
from structured_rl_check.conformance.inputs.history_input import HistoryInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.inputs.simplifying import Case
from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation
from structured_rl_check.conformance.operations.judging import DEFAULT_TOLERANCE, NotJudged
from structured_rl_check.conformance.results import OperationReport, Report

MAX_EXAMPLES = 10_000
MAX_TIMEOUT = 86_400
START_SECONDS = 30


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    examples: int = 8
    """Generated cases of each family."""
    tolerance: Number = DEFAULT_TOLERANCE
    timeout: float = 10
    """Seconds for one call."""
    only: Sequence[str] = ()
    """OPERATION, CASE or OPERATION/CASE, with * as a wildcard. So is each known failure."""
    known_failures: Sequence[str] = ()
    models: Sequence[MDP | tuple[MDP, Structure | None]] = ()
    """The user's own, as the cases model-1, model-2 and so on."""
    replay: str | Path | None = None
    """A file of cases, to run in place of all others, showing what the adapter prints."""
    save_to: str | Path | None = None
    """A folder for the shrunk failures."""

    def __post_init__(self) -> None:
        if not 0 < rational(self.tolerance) < 1:
            raise InputError("the tolerance lies strictly between 0 and 1")
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise InputError(f"the timeout is more than 0 seconds and at most {MAX_TIMEOUT:,}")
        if not 0 <= self.examples <= MAX_EXAMPLES:
            raise InputError(f"the number of examples runs from 0 to {MAX_EXAMPLES:,}")
        if isinstance(self.only, str) or isinstance(self.known_failures, str):
            raise InputError("`only` and `known_failures` are lists of ids")

    @cached_property
    def own_cases(self) -> list[Case]:
        given = (ModelInput.of(*model) if isinstance(model, tuple) else ModelInput.of(model) for model in self.models)
        return [Case(f"model-{i}", "", model) for i, model in enumerate(given, 1)]


DEFAULTS = Settings()


def conform(adapter: object, settings: Settings = DEFAULTS, progress: Progress = silent) -> Report:
    """Judge a module or an object in this process, or a file's path or a command's list of words in another."""
    with examining(adapter, settings) as examiner:
        offered = examiner.declared.operations
        results = [check(examiner, OPERATIONS[name], settings, progress) for name in OPERATIONS if name in offered]
    return _report(examiner.declared, settings, results)


@contextmanager
def examining(source: object, settings: Settings) -> Iterator[Examiner]:
    with closing(_adapter(source, echo=settings.replay is not None)) as adapter:
        known = {name: operation.parameters for name, operation in OPERATIONS.items()}
        declared = handshake(adapter, known, max(START_SECONDS, settings.timeout))
        yield Examiner(adapter, declared, rational(settings.tolerance), settings.timeout)


def check(
    examiner: Examiner, operation: AnyOperation, settings: Settings, progress: Progress = silent
) -> OperationReport:
    result = OperationReport(operation.name)
    interruptions: list[str] = []
    for case in chosen_cases(examiner, operation, settings):
        progress(f"{operation.name}: {case.id}")
        hasty = "hang" in interruptions or (TOO_SLOW in result.not_judged and is_demanding(case.input))
        try:
            if len(interruptions) >= MAX_INTERRUPTIONS:
                raise NotJudged(f"not run, after {MAX_INTERRUPTIONS} hangs or crashes")
            judgement = (examiner.impatient() if hasty else examiner).examine(operation, case)
            if judgement.kind in ("hang", "crash"):
                interruptions.append(judgement.kind)
            if hasty and judgement.kind == "hang":
                raise NotJudged("no answer within the shorter wait that follows a hang")
        except NotJudged as reason:
            result.not_judged.setdefault(str(reason), []).append(case.id)
            continue
        if judgement.kind == "right":
            result.passed.append(judgement)
        elif _matches(settings.known_failures, operation.name, case.id):
            result.known.append(case.id)
        else:
            result.failures.append(judgement)
    if operation.subject is HistoryInput:
        result.exercised = exercised([*result.passed, *result.failures], examiner.declared.del_variant)
    if result.failures:
        progress(f"{operation.name}: shrinking")
        folder = Path(settings.save_to) if settings.save_to else None
        result.findings = findings(examiner, operation, result, folder, shrink=settings.replay is None)
    return result


def _report(declared: Declaration, settings: Settings, results: Sequence[OperationReport]) -> Report:
    asked = [result for result in results if result.case_ids]
    if all(result.verdict == "not tested" for result in results):
        reasons = "; ".join({reason: None for result in asked for reason in result.not_judged})
        inapplicable = f"no chosen case applies to {', '.join(declared.operations)}"
        raise UnusableAdapter(f"nothing was judged: {reasons or inapplicable}")
    missing = (name for name in OPERATIONS if all(result.operation != name for result in asked))
    not_tested = {
        name: "no chosen case applies" if name in declared.operations else "not implemented" for name in missing
    }
    not_tested |= dict.fromkeys(declared.unmatched, "no such operation")
    not_tested |= {name: "no such operation" for name in declared.operations if name not in OPERATIONS}
    unasked = [case.id for case in settings.own_cases if not any(case.id in result.case_ids for result in results)]
    not_tested |= dict.fromkeys(unasked, "no chosen operation applies, or it is outside the adapter's domain")
    known = [(result.operation, case) for result in results for case in result.known]
    unused = [pattern for pattern in settings.known_failures if not any(_matches([pattern], *each) for each in known)]
    return Report(declared, settings.seed, rational(settings.tolerance), asked, not_tested, unused)


def _adapter(source: object, echo: bool) -> Adapter:
    if isinstance(source, str | os.PathLike):
        return Process(python_command(os.fspath(source), None), echo)
    if isinstance(source, list | tuple):
        return Process([str(word) for word in source], echo)
    return InProcess(adapter_of(source))


def chosen_cases(examiner: Examiner, operation: AnyOperation, settings: Settings) -> Iterator[Case]:
    """Alternatives to a model are for the one operation that takes them."""
    takes_psi = "psi_rewards" in operation.parameters
    for case in _pool(operation, examiner.declared, settings):
        chosen = not settings.only or _matches(settings.only, operation.name, case.id)
        if chosen and isinstance(case.input, operation.subject) and takes_psi == bool(getattr(case.input, "psi", None)):
            subject = examiner.prepared(case.input)
            if isinstance(subject, ModelInput):
                subject = subject.reduced_to(operation.parameters)
            if examiner.can_ask(operation, subject):
                yield replace(case, input=subject)


def _pool(operation: AnyOperation, declared: Declaration, settings: Settings) -> Iterable[Case]:
    if settings.replay:
        return [case for name, case in read_cases(Path(settings.replay)) if name == operation.name]
    stored = stored_histories(declared.del_variant) if operation.subject is HistoryInput else ()
    return [*vectors(), *stored, *generated(operation.subject, settings.seed, settings.examples), *settings.own_cases]


def _matches(patterns: Iterable[str], operation: str, case: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns for name in (operation, case, f"{operation}/{case}"))
