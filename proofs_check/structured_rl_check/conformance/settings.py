"""What a user may choose about a run."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from structured_rl.errors import InputError
from structured_rl.exact.rationals import Number, rational
from structured_rl.formats.loading import load
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.inputs.simplifying import Case
from structured_rl_check.conformance.operations.judging import DEFAULT_TOLERANCE

MAX_EXAMPLES = 10_000
MAX_TIMEOUT = 86_400

Model: TypeAlias = MDP | tuple[MDP, Structure | None] | str | Path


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
    models: Sequence[Model] = ()
    """The user's own, as the cases model-1, model-2 and so on. A path or a built-in name is loaded."""
    replay: str | Path | None = None
    """A file of cases, to run in place of all others, showing what the adapter prints."""
    save_to: str | Path | None = None
    """A folder for the shrunk failures."""
    python: str | Path | None = None
    """The interpreter that runs an adapter file, in place of this one."""

    def __post_init__(self) -> None:
        if not 0 < rational(self.tolerance) < 1:
            raise InputError("the tolerance lies strictly between 0 and 1")
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise InputError(f"the timeout is more than 0 seconds and at most {MAX_TIMEOUT:,}")
        if not 0 <= self.examples <= MAX_EXAMPLES:
            raise InputError(f"the number of examples runs from 0 to {MAX_EXAMPLES:,}")
        if any(isinstance(each, str | os.PathLike | MDP) for each in (self.only, self.known_failures, self.models)):
            raise InputError("`only`, `known_failures` and `models` are lists")

    @cached_property
    def own_cases(self) -> list[Case]:
        return [Case(f"model-{i}", "", _model_input(model)) for i, model in enumerate(self.models, 1)]


DEFAULTS = Settings()


def matches(patterns: Iterable[str], operation: str, case: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns for name in (operation, case, f"{operation}/{case}"))


def _model_input(model: Model) -> ModelInput:
    if isinstance(model, MDP):
        return ModelInput.of(model)
    if isinstance(model, tuple):
        return ModelInput.of(*model)
    return ModelInput.of(*load(model))
