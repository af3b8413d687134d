"""Section 3: communicating and ergodic models."""

from dataclasses import dataclass

from structured_rl.exact.graphs import closed_components
from structured_rl.spec.model import MDP, Pair


@dataclass(frozen=True)
class Trap:
    """Under `policy`, the chain never leaves `states`, so it never reaches `avoided`."""

    policy: tuple[int, ...]
    states: frozenset[int]
    avoided: int


def is_communicating(mdp: MDP) -> bool:
    """Each state can reach each other under some policy."""
    return trap_of_every_policy(mdp) is None


def is_ergodic(mdp: MDP) -> bool:
    """Every stationary policy is irreducible. It may be periodic."""
    return trap_of_some_policy(mdp) is None


def trap_of_every_policy(mdp: MDP) -> Trap | None:
    """A witness that the model is not communicating: states that no action leaves."""
    states = closed_components({x: {y for kernel in mdp.kernels[x] for y in kernel.p} for x in mdp.states})[0]
    outside = [y for y in mdp.states if y not in states]
    return Trap((0,) * len(mdp.states), states, outside[0]) if outside else None


def trap_of_some_policy(mdp: MDP) -> Trap | None:
    """A witness that the model is not ergodic: states from which some policy avoids a state for ever."""
    entries: list[list[Pair]] = [[] for _ in mdp.states]
    for z in mdp.pairs:
        for y in mdp[z].p:
            entries[y].append(z)
    for y in mdp.states:
        if safe := _actions_avoiding(mdp, y, entries):
            return Trap(tuple(min(safe.get(x, {0})) for x in mdp.states), frozenset(safe), y)
    return None


def _actions_avoiding(mdp: MDP, y: int, entries: list[list[Pair]]) -> dict[int, set[int]]:
    """Start from U = S∖{y}, and delete the states with no action supported inside U.

    Every earlier state is already known to be unavoidable, so deleting one of them settles y too.
    """
    safe = {x: set(mdp.actions(x)) for x in mdp.states if x != y}
    deleted = [y]
    while deleted and safe:
        for x, a in entries[deleted.pop()]:
            if x in safe:
                safe[x].discard(a)
                if not safe[x]:
                    if x < y:
                        return {}
                    del safe[x]
                    deleted.append(x)
    return safe
