"""From an operation's failures to what the user reads: one shrunk, explained and saved case of each kind."""

import os
import shlex
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from structured_rl.exact.rationals import rational
from structured_rl.formats import json_models
from structured_rl.formats.files import UnwritableFile, write_file
from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.cases import case_files
from structured_rl_check.conformance.diagnosis.mistakes import reproducing_mistake
from structured_rl_check.conformance.diagnosis.traits import shared_traits
from structured_rl_check.conformance.examiner import Examiner
from structured_rl_check.conformance.inputs.del_inputs import RunInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations import AnyOperation
from structured_rl_check.conformance.results import Finding, Judgement, OperationReport
from structured_rl_check.conformance.settings import DEFAULTS, Settings


def findings(
    examiner: Examiner, operation: AnyOperation, result: OperationReport, settings: Settings, source: object
) -> Iterator[Finding]:
    kinds: dict[tuple[str, bool], list[Judgement]] = {}
    for failure in result.failures:
        kinds.setdefault((failure.kind, failure.as_integers), []).append(failure)
    for alike in kinds.values():
        smallest = min(alike, key=lambda failure: failure.case.input.size)
        if not settings.replay:
            smallest = examiner.shrunk(operation, smallest)
        finding = Finding(smallest, alike, operation.expected(smallest.case.input, examiner.declared))
        if smallest.kind == "wrong" and not smallest.as_integers:
            finding.cause = reproducing_mistake(operation, [smallest, *alike], result.passed, examiner.terms)
        finding.shared = shared_traits(operation, alike, result.passed, examiner.declared.del_variant)
        if settings.save_to and not settings.replay:
            _save(finding, operation, examiner.declared, Path(settings.save_to))
        if file := finding.replay_file or settings.replay:
            finding.replay = _replay_line(source, settings, file)
        yield finding


def _save(finding: Finding, operation: AnyOperation, declared: Declaration, folder: Path) -> None:
    """The name follows from the content, so an earlier run's file is never replaced by another case."""
    case = finding.smallest.case
    text = case_files.to_text([case_files.entry(operation, case, declared)])
    stem = f"{operation.name}-{sha256(text.encode()).hexdigest()[:8]}"
    replay_file, model_file = folder / f"{stem}.case.json", folder / f"{stem}.model.json"
    model = case.input.model if isinstance(case.input, RunInput) else case.input
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_file(replay_file, text)
        finding.replay_file = replay_file
        if isinstance(model, ModelInput):
            write_file(model_file, json_models.to_text(model.mdp, model.structure))
            finding.model_file = model_file
    except (OSError, UnwritableFile) as cause:
        finding.not_saved = str(cause)


def _replay_line(source: object, settings: Settings, saved: str | Path) -> str:
    """The command that runs the saved case again. An object that has no file cannot be named on a command line."""
    if isinstance(source, list | tuple):
        target = ["--", *map(str, source)]
    elif isinstance(source, str | os.PathLike):
        target = [os.fspath(source)]
    elif isinstance(source, type) and (file := getattr(sys.modules.get(source.__module__), "__file__", None)):
        target = [f"{file}:{source.__name__}"]
    else:
        target = [getattr(source, "__file__", "ADAPTER.py")]
    options = ["--replay", str(saved)]
    if rational(settings.tolerance) != DEFAULTS.tolerance:
        options += ["--tolerance", str(settings.tolerance)]
    if settings.timeout != DEFAULTS.timeout:
        options += ["--timeout", f"{settings.timeout:g}"]
    if settings.python:
        options += ["--python", str(settings.python)]
    return shlex.join(["structured-rl-check", "conform", *options, *target])
