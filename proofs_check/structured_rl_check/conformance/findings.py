"""From an operation's failures to what the user reads: one shrunk, explained and saved case of each kind."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from structured_rl.formats import json_models
from structured_rl.formats.files import UnwritableFile
from structured_rl_check.conformance.cases import case_files
from structured_rl_check.conformance.diagnosis import likely_cause
from structured_rl_check.conformance.examiner import Examiner
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations import AnyOperation
from structured_rl_check.conformance.results import OperationReport, ShrunkFailure


def findings(
    examiner: Examiner, operation: AnyOperation, result: OperationReport, folder: Path | None, shrink: bool
) -> list[ShrunkFailure]:
    found = []
    for kind in dict.fromkeys(failure.kind for failure in result.failures):
        alike = [failure for failure in result.failures if failure.kind == kind]
        smallest = min(alike, key=lambda failure: failure.case.input.size)
        smallest = examiner.shrunk(operation, smallest) if shrink else smallest
        cause = likely_cause(operation, [smallest, *alike], result.passed, examiner.terms)
        subject, declared = smallest.case.input, examiner.declared
        working = operation.working(subject, declared) if operation.working else {}
        finding = ShrunkFailure(smallest, operation.expected(subject, declared), cause, working)
        found.append(_saved(finding, examiner, operation, folder) if folder and shrink else finding)
    return found


def _saved(finding: ShrunkFailure, examiner: Examiner, operation: AnyOperation, folder: Path) -> ShrunkFailure:
    """The name follows from the content, so an earlier run's file is never replaced by another case."""
    case = finding.smallest.case
    text = case_files.to_text([case_files.entry(operation, case, examiner.declared)])
    stem = f"{operation.name}-{sha256(text.encode()).hexdigest()[:8]}"
    replay_file, model_file = folder / f"{stem}.case.json", folder / f"{stem}.model.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        case_files.write_text(text, replay_file)
        if not isinstance(case.input, ModelInput):
            return replace(finding, replay_file=replay_file)
        case_files.write_text(json_models.to_text(case.input.mdp, case.input.structure), model_file)
    except (OSError, UnwritableFile) as cause:
        return replace(finding, not_saved=str(cause))
    return replace(finding, replay_file=replay_file, model_file=model_file)
