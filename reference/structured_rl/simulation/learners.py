"""Our learners, by name."""

from collections.abc import Collection
from numbers import Integral
from typing import SupportsIndex

from structured_rl.errors import InputError, InvalidModel, InvalidStructure
from structured_rl.exact.rationals import Number, rational
from structured_rl.simulation.del_learner import DELLearner
from structured_rl.simulation.repaired import Repaired
from structured_rl.simulation.steps import ALGORITHM_1, Zeta, is_general, make_algorithm
from structured_rl.spec.estimates import Counts, empirical_model
from structured_rl.spec.structure import Structure
from structured_rl.structures.known import KnownRewards, KnownTransitions
from structured_rl.structures.lipschitz import Lipschitz

NAMES = (*ALGORITHM_1, "del-repaired")


def make_learner(
    name: str,
    states: SupportsIndex,
    actions: SupportsIndex | Collection[SupportsIndex],
    gamma: Number = 1,
    structure: Structure | None = None,
    zeta: Zeta | None = None,
) -> DELLearner | Repaired:
    """`del`, `del-un` and `del-lip` are Algorithm 1 as printed. `del-tight` and `del-repaired` are our variants.

    `actions` is a count, or one count per state. γ and ζ belong to Algorithm 1, and `del-repaired` refuses them.
    """
    if name not in NAMES:
        raise InputError(f"the learners are {', '.join(NAMES)}, and {name!r} is none of them")
    shape = _shape(states, actions)
    if structure is not None:
        if not isinstance(structure, Structure):
            raise InvalidStructure("a learner needs a structure that is given by constraints, such as Lipschitz")
        structure.conditions(empirical_model(Counts.start(shape)))  # It refuses a shape that it does not fit.
    if name in ALGORITHM_1:
        return DELLearner(name, shape, make_algorithm(name, structure, gamma, zeta), is_general(structure))
    if rational(gamma) != 1 or zeta is not None:
        option = "gamma" if zeta is None else "zeta"
        raise InputError(f"{name} has no option {option}, which belongs to {', '.join(ALGORITHM_1)}")
    return Repaired(shape, structure)


def uses(name: str, part: Structure) -> bool:
    """Whether the named learner makes use of this part of a structure."""
    if isinstance(part, KnownRewards | KnownTransitions):
        return name in NAMES and name != "del-tight"
    if isinstance(part, Lipschitz):
        return name in ("del", "del-lip", "del-repaired")
    return name == "del"


def _shape(states: SupportsIndex, actions: SupportsIndex | Collection[SupportsIndex]) -> tuple[int, ...]:
    counts = list(actions) if isinstance(actions, Collection) else [actions]
    if not all(isinstance(count, Integral) and int(count) > 0 for count in (states, *counts)):
        raise InvalidModel("the numbers of states and actions must be positive integers")
    if isinstance(actions, Collection) and len(counts) != int(states):
        raise InvalidModel(f"there are {len(counts)} numbers of actions for {states} states")
    return tuple(map(int, counts if isinstance(actions, Collection) else counts * int(states)))
