"""The checks as tests in the user's own pytest suite."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from structured_rl.display.report import as_text
from structured_rl_check.conformance.engine import check, conform, examining
from structured_rl_check.conformance.operations import OPERATIONS
from structured_rl_check.conformance.report import Report, unjudged_lines
from structured_rl_check.conformance.settings import DEFAULTS, Settings

if TYPE_CHECKING:
    import pytest


def parametrize_with_checks(adapter: object, settings: Settings = DEFAULTS) -> "pytest.MarkDecorator":
    """Decorate `def test_conformance(check): check()`, to get one test for each operation."""
    import pytest

    settings = replace(settings, save_to=settings.save_to or "conformance-failures")
    with examining(adapter, settings) as examiner:
        offered = examiner.declared.operations
    absent = pytest.mark.skip(reason="not implemented by the adapter")
    checks = [
        pytest.param(
            partial(_check_operation, adapter, settings, name), id=name, marks=() if name in offered else absent
        )
        for name in OPERATIONS
    ]
    if settings.models:
        checks.append(pytest.param(partial(_check_models_are_judged, adapter, settings), id="models"))
    return pytest.mark.parametrize("check", checks)


def _check_operation(adapter: object, settings: Settings, name: str) -> None:
    """Fail with the shrunk case, xfail on known failures, or skip what was not judged."""
    import pytest

    with examining(adapter, settings) as examiner:
        result = check(examiner, OPERATIONS[name], settings, adapter)
    report = Report(examiner.declared, settings, [result])
    if result.verdict in ("fail", "declined"):
        pytest.fail(as_text(report.report()), pytrace=False)
    if result.known:
        pytest.xfail(f"known failures: {', '.join(result.known)}")
    if not result.passed:
        pytest.skip("; ".join(unjudged_lines(result)) or "no chosen case applies")
    print(*unjudged_lines(result), sep="\n")


def _check_models_are_judged(adapter: object, settings: Settings) -> None:
    import pytest

    if reasons := conform(adapter, settings).unsettled:
        pytest.fail("; ".join(reasons), pytrace=False)
