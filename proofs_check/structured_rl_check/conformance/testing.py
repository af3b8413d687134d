"""The checks as tests in the user's own pytest suite."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from structured_rl_check.conformance.engine import DEFAULTS, Settings, check, examining
from structured_rl_check.conformance.operations import OPERATIONS
from structured_rl_check.conformance.reporting import finding_lines, notes, replay_line

if TYPE_CHECKING:
    import pytest


@dataclass(frozen=True, repr=False)
class Check:
    adapter: object
    operation: str
    settings: Settings

    def __call__(self) -> None:
        """Fail with the shrunk case, xfail on known failures, or skip what was not judged."""
        import pytest

        with examining(self.adapter, self.settings) as examiner:
            result = check(examiner, OPERATIONS[self.operation], self.settings)
        if result.failures:
            replays = ((finding, replay_line(self.adapter, self.settings, finding)) for finding in result.findings)
            pytest.fail("\n".join(line for pair in replays for line in finding_lines(result, *pair)), pytrace=False)
        if result.known:
            pytest.xfail(f"known failures: {', '.join(result.known)}")
        if not result.passed:
            pytest.skip("; ".join(notes(result)) or "no chosen case applies")
        print(*notes(result), sep="\n")

    def __repr__(self) -> str:
        return self.operation


def parametrize_with_checks(adapter: object, settings: Settings = DEFAULTS) -> "pytest.MarkDecorator":
    """Decorate `def test_conformance(check): check()`, to get one test for each operation."""
    import pytest

    settings = replace(settings, save_to=settings.save_to or "conformance-failures")
    with examining(adapter, settings) as examiner:
        offered = examiner.declared.operations
    absent = pytest.mark.skip(reason="not implemented by the adapter")
    checks = [Check(adapter, name, settings) for name in OPERATIONS]
    cases = [pytest.param(each, id=str(each), marks=() if str(each) in offered else absent) for each in checks]
    return pytest.mark.parametrize("check", cases)
