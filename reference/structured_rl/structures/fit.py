"""Why a model lies outside its structure, how far, and what to do about it."""

from collections.abc import Sequence
from decimal import Context
from fractions import Fraction

from structured_rl.display.numbers import number
from structured_rl.exact.enclosures import interval
from structured_rl.exact.rationals import ZERO, to_decimal
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import AnyOf, Condition, Structure, violation
from structured_rl.structures.intersection import lipschitz_part

ROUNDING = Fraction(1, 10**6)
"""A miss below this is put down to floating point, single precision included. It only chooses the advice."""


def why_outside(mdp: MDP, structure: Structure | None, conditions: Sequence[Condition]) -> str | None:
    """None if the model meets every one of the structure's conditions."""
    broken = [condition for condition in conditions if not condition.holds(mdp)]
    if not broken:
        return None
    clauses = [f"the model is outside its structure, which requires that {broken[0].meaning}"]
    lipschitz = lipschitz_part(structure)
    is_too_steep = lipschitz is not None and violation(mdp, lipschitz) is not None
    if lipschitz and is_too_steep:  # Stored certificates hold these words and digits.
        L, L_prime = (number(L) if isinstance(L, Fraction) else str(L) for L in lipschitz.least_constants(mdp))
        clauses.append(f"the least constants that fit are L = {L} and L′ = {L_prime}")
    miss = max(_miss(mdp, condition) for condition in broken)
    distance = f"the largest miss of a condition is about {to_decimal(miss, Context(prec=2)):g}"
    if miss < ROUNDING:
        clauses.append(
            f"{distance}, which looks like rounding: compute the model from the structure's own numbers "
            "with fractions.Fraction in place of floats, or loosen the structure"
        )
    elif not is_too_steep:
        clauses.append(f"{distance}: correct the model or loosen the structure")
    return "; ".join(clauses)


def _miss(mdp: MDP, condition: Condition) -> Fraction:
    """By how much the two sides of the condition are in the wrong order. A union counts its nearest piece."""
    if condition.holds(mdp):
        return ZERO
    if isinstance(condition, AnyOf):
        return min((max(_miss(mdp, each) for each in piece) for piece in condition.pieces), default=ZERO)
    return abs(interval(condition.value(mdp) - condition.bound)[0])
