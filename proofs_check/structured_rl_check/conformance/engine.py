"""One run: every case of every operation that the adapter offers."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from structured_rl.errors import InputError
from structured_rl.exact.rationals import rational
from structured_rl.search.progress import Progress, silent
from structured_rl_check.conformance.adapters.contract import Adapter, Declaration, Declined, NotJudged, handshake
from structured_rl_check.conformance.adapters.host import adapter_of
from structured_rl_check.conformance.adapters.in_process import InProcess
from structured_rl_check.conformance.adapters.process import Process, python_command
from structured_rl_check.conformance.cases.case_files import read_cases
from structured_rl_check.conformance.cases.generated import generated
from structured_rl_check.conformance.cases.stored import stored_histories
from structured_rl_check.conformance.cases.vectors import vectors
from structured_rl_check.conformance.diagnosis.traits import exercised
from structured_rl_check.conformance.examiner import MAX_INTERRUPTIONS, TOO_SLOW, Examiner, is_demanding
from structured_rl_check.conformance.findings import findings
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput, RunInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.inputs.simplifying import Case
from structured_rl_check.conformance.operations import OPERATIONS, AnyOperation
from structured_rl_check.conformance.report import Report
from structured_rl_check.conformance.results import OperationReport
from structured_rl_check.conformance.settings import DEFAULTS, Settings, matches

START_SECONDS = 30


def conform(adapter: object, settings: Settings = DEFAULTS, progress: Progress = silent) -> Report:
    """Judge a module, class or object in this process, or a file's path or a command's list of words in another."""
    with examining(adapter, settings) as examiner:
        offered = [OPERATIONS[name] for name in examiner.declared.operations]
        results = [check(examiner, operation, settings, adapter, progress) for operation in offered]
    if not settings.models and all(result.verdict == "not tested" for result in results):
        reasons = "; ".join({reason: None for result in results for reason in result.not_judged})
        inapplicable = f"no chosen case applies to {', '.join(examiner.declared.operations)}"
        raise InputError(f"nothing was judged: {reasons or inapplicable}")
    return Report(examiner.declared, settings, [result for result in results if any(result.counts)])


@contextmanager
def examining(source: object, settings: Settings) -> Iterator[Examiner]:
    with closing(_adapter(source, settings)) as adapter:
        known = {name: operation.parameters for name, operation in OPERATIONS.items()}
        declared = handshake(adapter, known, max(START_SECONDS, settings.timeout))
        yield Examiner(adapter, declared, rational(settings.tolerance), settings.timeout)


def check(
    examiner: Examiner, operation: AnyOperation, settings: Settings, source: object, progress: Progress = silent
) -> OperationReport:
    result = OperationReport(operation.name)
    interruptions: list[str] = []
    for case in chosen_cases(examiner, operation, settings):
        progress(f"running {operation.name} on {case.id} …")
        hasty = "hang" in interruptions or (TOO_SLOW in result.not_judged and is_demanding(case.input))
        try:
            if len(interruptions) >= MAX_INTERRUPTIONS:
                raise NotJudged(f"not run, after {MAX_INTERRUPTIONS} hangs or crashes")
            judgement = (examiner.impatient() if hasty else examiner).examine(operation, case)
            if judgement.kind in ("hang", "crash"):
                interruptions.append(judgement.kind)
            if hasty and judgement.kind == "hang":
                raise NotJudged("no answer within the shorter wait that follows a hang")
        except Declined:
            result.declined.append(case.id)
            continue
        except NotJudged as reason:
            result.not_judged.setdefault(str(reason), []).append(case.id)
            continue
        if judgement.kind == "right":
            result.passed.append(judgement)
        elif matches(settings.known_failures, operation.name, case.id):
            result.known.append(case.id)
        else:
            result.failures.append(judgement)
    if operation.subject is HistoryInput:
        result.exercised = exercised(result, examiner.declared.del_variant)
    if result.failures:
        progress(f"shrinking a failure of {operation.name} …")
        result.findings = list(findings(examiner, operation, result, settings, source))
    return result


def chosen_cases(examiner: Examiner, operation: AnyOperation, settings: Settings) -> Iterator[Case]:
    """Alternatives to a model are for the one operation that takes them."""
    takes_psi = "psi_rewards" in operation.parameters
    for case in _pool(operation, examiner.declared, settings):
        chosen = not settings.only or matches(settings.only, operation.name, case.id)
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
    own = settings.own_cases
    if operation.subject is RunInput:
        own = [replace(case, input=RunInput(case.input)) for case in own if isinstance(case.input, ModelInput)]
    return [*vectors(), *stored, *generated(operation.subject, settings.seed, settings.examples), *own]


def _adapter(source: object, settings: Settings) -> Adapter:
    echo = settings.replay is not None
    if isinstance(source, str | os.PathLike):
        return Process(python_command(os.fspath(source), settings.python), echo)
    if settings.python:
        raise InputError("another interpreter can run only an adapter that is given as a Python file")
    if isinstance(source, list | tuple):
        return Process([str(word) for word in source], echo)
    return InProcess(adapter_of(source))
