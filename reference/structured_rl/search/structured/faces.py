"""Exact linear programs for the systems that floating point cannot settle: those that are empty, flat or very thin."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from structured_rl.exact.linear_programs import LinearProgram, Optimum, minimise
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.bases import propose_basis
from structured_rl.search.structured.systems import Row, System
from structured_rl.witness.proofs import Multipliers

_Inequality = tuple[dict[int, Fraction], Fraction]
"""Σ term · x ≥ bound."""


@dataclass(frozen=True)
class Face:
    """A point of the relative interior, and the equations of the affine hull."""

    point: list[Fraction]
    equations: list[Row]


def exact_face(system: System) -> Face | Multipliers:
    """The face, or multipliers that prove that no point meets the target while it keeps φ's support.

    Scale the point by τ ≥ 0 and give each inequality a slack of at most 1. Maximising the total slack makes it 1
    wherever any point has room, and the dual solution proves that the other rows never have any.
    """
    size = tau = len(system.base)
    signs = [Row({i: -1}, value) for i, value in enumerate(system.base)]
    rows = [*system.rows, *signs]
    homogeneous = [terms | {tau: -bound} for terms, bound in (_as_inequality(system, row) for row in rows)]
    homogeneous.append({tau: ONE})
    equalities = [r for r, row in enumerate(rows) if row.equality]
    inequalities = sorted(set(range(len(homogeneous))).difference(equalities))
    slack = {r: tau + 1 + k for k, r in enumerate(inequalities)}

    with_slack = [(terms | {slack[r]: -ONE} if r in slack else terms, ZERO) for r, terms in enumerate(homogeneous)]
    reversed_equalities = [_reversed((homogeneous[r], ZERO)) for r in equalities]
    at_most_one = [({column: -ONE}, -ONE) for column in slack.values()]
    optimum = _minimise([ZERO] * (size + 1) + [-ONE] * len(slack), with_slack + reversed_equalities + at_most_one)
    tight = {r for r, column in slack.items() if optimum.primal[column] == 0}

    # These must be strict: τ > 0, each outcome of φ's support, and the target unless ties count.
    played = [own for (z, _), own in system.laws.items() if z[0] not in system.setting.left_out]
    strict = {len(rows)} | {len(system.rows) + i for own in played for i in own if system.base[i]}
    if not system.setting.ties_count:
        strict.add(0)
    if tight & strict:
        duals = list(optimum.dual)
        for k, r in enumerate(equalities):
            duals[r] -= duals[len(homogeneous) + k]
        return system.multipliers(duals)
    point = [value / optimum.primal[tau] for value in optimum.primal[:size]]
    return Face(point, [rows[r] for r in sorted(tight.union(equalities))])


def nearest_point(system: System, face: Face, step: Sequence[float], share: Fraction) -> list[Fraction]:
    """The point of the system nearest in ℓ₁ to φ + step, mixed with the face's so that it is strictly inside."""
    size = len(system.base)
    inequalities = []
    for row in system.rows:
        inequalities.append(_as_inequality(system, row))
        if row.equality:
            inequalities.append(_reversed(inequalities[-1]))
    for i in range(system.probabilities):
        wanted, distance = system.base[i] + Fraction(step[i]), size + i
        inequalities.append(({distance: ONE, i: ONE}, wanted))
        inequalities.append(({distance: ONE, i: -ONE}, -wanted))
    nearest = _minimise([ZERO] * size + [ONE] * system.probabilities, inequalities).primal
    return [value + share * (inner - value) for value, inner in zip(nearest, face.point)]


def _minimise(costs: Sequence[Fraction], inequalities: Sequence[_Inequality]) -> Optimum:
    program = LinearProgram(costs, [terms for terms, _ in inequalities], [bound for _, bound in inequalities])
    return minimise(program, propose_basis(program))


def _reversed(inequality: _Inequality) -> _Inequality:
    terms, bound = inequality
    return {i: -k for i, k in terms.items()}, -bound


def _as_inequality(system: System, row: Row) -> _Inequality:
    """The row in x = base + d."""
    used = sum(k * system.base[i] for i, k in row.terms.items())
    return {i: Fraction(-k) for i, k in row.terms.items()}, -row.room - used
