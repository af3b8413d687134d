"""Random models of each kind in Section 3, and the changes that give a model a property. Nothing is filtered out."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

import structured_rl as srl
from structured_rl.exact.distributions import Distribution, Vector, bernoulli, mixture
from structured_rl.formats.examples.draws import Draws
from structured_rl.reading.rewards import OUTSIDE, MeanOnly
from structured_rl.spec.connectivity import Trap, trap_of_every_policy, trap_of_some_policy
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair

KernelDraw: TypeAlias = Callable[[Sequence[int]], Kernel]
"""Draws a kernel whose next states are among the given ones."""


def random_model(shape: Sequence[int], draw: KernelDraw, reach: Callable[[Pair], Sequence[int]] | None = None) -> MDP:
    """State x has shape[x] actions. The pair z may lead to the states reach(z), which by default are all of them."""
    states = range(len(shape))
    return srl.MDP.of([draw(reach((x, a)) if reach else states) for a in range(shape[x])] for x in states)


def multichain_model(draws: Draws, shape: Sequence[int], draw: KernelDraw, sealed: bool = True) -> MDP:
    """Two blocks that action 0 never leaves, nor any action if they are sealed. States before them go anywhere."""
    size = len(shape)
    second = draws.integer(min(2, size - 1), size - 1)
    first = draws.integer(0, second - 1)

    def reach(z: Pair) -> range:
        x, a = z
        if x < first or (a > 0 and not sealed):
            return range(size)
        return range(first, second) if x < second else range(second, size)

    return random_model(shape, draw, reach)


def periodic_model(shape: Sequence[int], draw: KernelDraw, period: int) -> MDP:
    """Each step leads from a state x to one that equals x + 1 modulo the period."""
    return random_model(shape, draw, lambda z: range((z[0] + 1) % period, len(shape), period))


def made_ergodic(mdp: MDP) -> MDP:
    return _without(trap_of_some_policy, mdp)


def made_communicating(mdp: MDP) -> MDP:
    return _without(trap_of_every_policy, mdp)


def slowed(mdp: MDP, moving: Fraction) -> MDP:
    """Each step follows the model with the probability `moving`, and otherwise stays where it is."""

    def kernel(z: Pair) -> Kernel:
        stay = Distribution({z[0]: 1})
        return Kernel(mixture([(1 - moving, stay), (moving, mdp[z].p)]), mdp[z].reward)

    return srl.MDP.of(mdp.table(kernel))


def with_gaps(mdp: MDP, gain: Fraction, bias: Vector, gap: Callable[[Pair], Fraction]) -> MDP:
    """The same transitions, with the rewards that give this g*, h* and δ*. Each state needs a gap of 0."""

    def kernel(z: Pair) -> Kernel:
        return kernel_with_mean(mdp[z].p, gain + bias[z[0]] - mdp[z].p @ bias - gap(z))

    return srl.MDP.of(mdp.table(kernel))


def renumbered(mdp: MDP, states: Sequence[int], actions: Sequence[int] | None = None) -> MDP:
    """The same model, with its states, and perhaps its actions, listed in these orders."""

    def kernel(old: Kernel) -> Kernel:
        return Kernel(Distribution({states.index(y): weight for y, weight in old.p.weights.items()}), old.reward)

    return srl.MDP.of([kernel(mdp[x, a]) for a in actions or mdp.actions(x)] for x in states)


def between(phi: MDP, psi: MDP, share: Fraction) -> MDP:
    """(1 − share) φ + share ψ."""
    return phi.changed({z: blend((1 - share, phi[z]), (share, psi[z])) for z in phi.pairs if phi[z] != psi[z]})


def blend(*parts: tuple[Fraction, Kernel]) -> Kernel:
    """The kernel whose two laws are proportional to Σ share · part."""
    p = mixture((share, part.p) for share, part in parts)
    q = mixture((share, part.q) for share, part in parts)
    return Kernel(p, q)


def kernel_with_mean(p: Distribution[int], mean: Fraction) -> Kernel:
    """Its reward is Bernoulli, if the mean allows that."""
    return Kernel(p, bernoulli(mean) if 0 <= mean <= 1 else MeanOnly(mean, OUTSIDE))


def leading_to(kernel: Kernel, y: int) -> Kernel:
    """The kernel with y among its next states."""
    return Kernel(Distribution({y: 1} | kernel.p.weights), kernel.reward)


def _without(find_trap: Callable[[MDP], Trap | None], mdp: MDP) -> MDP:
    """Open one exit from each trap. A model without a trap is left as it is, so all of them can be drawn."""
    while trap := find_trap(mdp):
        x = max(trap.states)
        z = x, trap.policy[x]
        mdp = mdp.changed({z: leading_to(mdp[z], trap.avoided)})
    return mdp
