"""Each operation: when it applies, what the reference answers, and which other answers are right."""

from collections.abc import Mapping
from typing import Any

from structured_rl_check.conformance.operations import del_steps, divergences, lower_bounds, other_solvers, planning
from structured_rl_check.conformance.operations.judging import Operation

AnyOperation = Operation[Any]

_STAGES: tuple[AnyOperation, ...] = (
    *planning.OPERATIONS,
    *divergences.OPERATIONS,
    *lower_bounds.OPERATIONS,
    *del_steps.OPERATIONS,
    *other_solvers.OPERATIONS,
)
OPERATIONS: Mapping[str, AnyOperation] = {operation.name: operation for operation in _STAGES}
"""In the order in which one builds on another."""
