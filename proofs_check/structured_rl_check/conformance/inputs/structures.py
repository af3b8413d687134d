"""A Lipschitz structure as an adapter receives it, and as it shrinks."""

from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.inputs.base import without


def geometry(structure: Lipschitz) -> dict[str, object]:
    x, a = structure.states, structure.actions
    points: dict[str, object] = {"kind": "lipschitz"}
    points |= {"states": [list(point) for point in x.points], "actions": [list(point) for point in a.points]}
    return points | {"L": x.constant, "L_prime": a.constant, "alpha": x.exponent, "alpha_prime": a.exponent}


def without_point(structure: Lipschitz, state: int | None = None, action: int | None = None) -> Lipschitz:
    x, a = structure.states, structure.actions
    states = x.points if state is None else without(x.points, state)
    actions = a.points if action is None else without(a.points, action)
    return Lipschitz(states, actions, x.constant, a.constant, x.exponent, a.exponent)
