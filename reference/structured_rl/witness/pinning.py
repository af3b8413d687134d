"""Whether a structure leaves an alternative no transitions but those of φ, once it equals φ on the optimal pairs."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from structured_rl.exact.linear_systems import echelon_form
from structured_rl.exact.rationals import ONE
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Close, Condition, Coordinate, Linear, NextState, coordinate

_MOST_ENTRIES = 4_000_000
_Equation = dict[Coordinate, Fraction]
"""Σ coefficient · (ψ − φ) = 0."""


def pins_transitions(setting: Setting, conditions: Sequence[Condition]) -> bool:
    """For φ ∈ Φ. True only if the structure's equalities show it, with ψ ≥ 0 and with laws that sum to 1."""
    phi = setting.model
    equations = list(_equations(setting, conditions))
    unknown = {name for equation in equations for name in equation if not setting.is_optimal(name.z)}
    wanted = {NextState(z, y) for z in setting.suboptimal for y in phi.states}

    def settled_by(equation: _Equation) -> list[Coordinate]:
        """One unknown alone cannot move. Nor can several with one sign, if each is a chance that can only rise."""
        names = [name for name in equation if name in unknown]
        rise_only = all(isinstance(name, NextState) and coordinate(phi, name) == 0 for name in names)
        one_sign = len({equation[name] > 0 for name in names}) == 1
        return names if len(names) == 1 or (rise_only and one_sign) else []

    def settle(equations: Sequence[_Equation]) -> bool:
        before = len(unknown)
        for equation in equations:
            unknown.difference_update(settled_by(equation))
        return len(unknown) < before

    while unknown & wanted:
        if not settle(equations) and not settle(_reduced(equations, unknown, wanted)):
            return False
    return True


def _equations(setting: Setting, conditions: Sequence[Condition]) -> Iterator[_Equation]:
    states = setting.model.states
    for condition in conditions:
        if isinstance(condition, Linear) and condition.equality:
            yield {name: k for name, k in condition.terms.items() if k}
        elif isinstance(condition, Close) and isinstance(condition.bound, Fraction) and condition.bound == 0:
            for y in states:
                yield {NextState(condition.z, y): ONE, NextState(condition.other, y): -ONE}
    for z in setting.model.pairs:
        yield {NextState(z, y): ONE for y in states}


def _reduced(equations: Sequence[_Equation], unknown: set[Coordinate], wanted: set[NextState]) -> list[_Equation]:
    """The equations in echelon form. None, where they are too few to fix the wanted unknowns or too many to solve."""
    rows = [row for equation in equations if (row := {name: k for name, k in equation.items() if name in unknown})]
    if len(rows) < len(unknown & wanted) or len(rows) * len(unknown) > _MOST_ENTRIES:
        return []
    basis = echelon_form(rows, sorted(unknown, key=repr))
    return [{**combination, pivot: -ONE} for pivot, combination in basis.items()]
