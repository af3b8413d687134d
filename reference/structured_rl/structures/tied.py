"""Classes of pairs that share their mean reward and transitions, up to a relabelling of their next states."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from structured_rl.display.numbers import brief_call
from structured_rl.errors import InvalidStructure
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.reading.laws import MAX_PAIRS, MAX_STATES
from structured_rl.reading.tables import index, listed
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.structure import Linear, Mean, NextState
from structured_rl.structures.known import leads_only_to
from structured_rl.structures.linear import Part, read_part

TiedClass: TypeAlias = Mapping[Pair, Sequence[int] | None]
"""Each pair with its next states in the order that the class shares. None is every state, in its own order."""


@dataclass(init=False)
class Tied:
    """The pairs of a class have one mean reward, and the same chance of the i-th next state that each of them lists.

    A class is a mapping from each pair to its list, or just some pairs. A pair leads only to the states in its list.
    """

    classes: tuple[TiedClass, ...]
    applies_to: Part

    def __init__(self, classes: Collection[TiedClass | Collection[Pair]], applies_to: Part = "both") -> None:
        self.classes = tuple(map(_read_class, listed(classes, "the classes")))
        self.applies_to = read_part(applies_to)

    def __repr__(self) -> str:
        return brief_call(self, classes=self.classes, applies_to=self.applies_to)

    def conditions(self, mdp: MDP) -> Sequence[Linear]:
        return [row for tied in self.classes for row in self._ties(_placed(tied, mdp), mdp)]

    def _ties(self, orders: Mapping[Pair, Sequence[int]], mdp: MDP) -> Iterator[Linear]:
        first = next(iter(orders))
        for z, order in orders.items():
            meaning = f"{mdp.names.pair(z)} is tied to {mdp.names.pair(first)}"
            if self.applies_to != "transitions" and z != first:
                yield Linear({Mean(z): ONE, Mean(first): -ONE}, ZERO, meaning, True)
            if self.applies_to != "rewards":
                yield leads_only_to(order, z, mdp)
            if self.applies_to != "rewards" and z != first:
                for y, same in zip(order, orders[first]):
                    yield Linear({NextState(z, y): ONE, NextState(first, same): -ONE}, ZERO, meaning, True)


def _read_class(tied: object) -> TiedClass:
    members = tied.items() if isinstance(tied, Mapping) else [(z, None) for z in listed(tied, "a class")]
    if not members:
        raise InvalidStructure("a class needs at least one pair")
    return {_read_pair(z): None if order is None else _read_order(order) for z, order in members}


def _read_pair(pair: object) -> Pair:
    if len(parts := listed(pair, "as in Tied([[(0, 1), (0, 2)]]), each pair of a class")) != 2:
        raise InvalidStructure("a pair is a state and an action")
    return index(parts[0], MAX_STATES, "state"), index(parts[1], MAX_PAIRS, "action")


def _read_order(order: object) -> tuple[int, ...]:
    states = tuple(index(y, MAX_STATES, "next state") for y in listed(order, "the next states of a pair"))
    if not states or len(set(states)) < len(states):
        raise InvalidStructure("a pair must list at least one next state, and none twice")
    return states


def _placed(tied: TiedClass, mdp: MDP) -> dict[Pair, Sequence[int]]:
    orders = {z: order or mdp.states for z, order in tied.items()}
    for (x, a), order in orders.items():
        if x not in mdp.states or a not in mdp.actions(x) or max(order) not in mdp.states:
            raise InvalidStructure(f"the tied pair {x, a}, or one of its next states, is not in the model")
    if len(set(map(len, orders.values()))) > 1:
        raise InvalidStructure("the pairs of a class must list equally many next states")
    return orders
