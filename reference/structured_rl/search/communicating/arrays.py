"""A communicating class in floating point, with its states and pairs numbered from 0."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from structured_rl.exact.distributions import Distribution, Outcome, Vector
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.conic import Array, ConeProgram
from structured_rl.search.programs import RateProgram
from structured_rl.spec.beyond.communicating import CommunicatingClass
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import Pair
from structured_rl.spec.policies import Policy
from structured_rl.spec.setting import Setting

Indices: TypeAlias = NDArray[np.intp]

_MASS_BITS = 40


@dataclass(frozen=True)
class Known:
    """What an alternative must keep as it is in φ."""

    transitions: bool = False
    support: bool = False
    rewards: bool = False


@dataclass(frozen=True)
class Flow:
    """The cheapest flow that meets some cuts, and a price for each cut."""

    cost: float
    rates: Array
    prices: Array


class Arrays:
    """`setting` holds a potential whose gaps are positive outside Z*. Each law is padded with outcomes of chance 0."""

    def __init__(self, communicating: CommunicatingClass, setting: Setting, known: Known) -> None:
        self.communicating, self.setting, self.known = communicating, setting, known
        phi = setting.model
        self.states = sorted(communicating.states)
        self.pairs = communicating.pairs
        number = {x: i for i, x in enumerate(self.states)}
        kernels = [phi[z] for z in self.pairs]

        self.state = np.array([number[x] for x, _ in self.pairs])
        self.successors = _padded([[number[y] for y in kernel.p] for kernel in kernels]).astype(np.intp)
        self.p = _padded([kernel.p.values() for kernel in kernels])
        self.payments = _padded([kernel.q.keys() for kernel in kernels])
        self.q = _padded([kernel.q.values() for kernel in kernels])
        self.rewards = (self.q * self.payments).sum(axis=1)
        self.transitions = np.zeros((len(self.pairs), len(self.states)))
        np.add.at(self.transitions, (np.arange(len(self.pairs))[:, None], self.successors), self.p)

        self.gain = float(setting.gain)
        self.potential = np.array([float(setting.bias[x]) for x in self.states])
        self.gaps = np.array([float(setting.gap(z)) for z in self.pairs])
        self.is_costly = np.array([not setting.is_optimal(z) for z in self.pairs])
        self.costly = np.flatnonzero(self.is_costly)
        """The pairs outside Z*, which are `setting.suboptimal`."""
        self.places = np.array([[x in place for place in communicating.places] for x in self.states], float)
        """By state and place: 1 where the state is in the place."""
        moves = np.eye(len(self.states))[self.state] - self.transitions
        self.balances = sparse.csr_array((moves @ self.places)[self.costly].T)
        """By place and costly pair."""

    def flow_above(self, rates: Array) -> Array:
        """The cheapest flow with at least these rates. Its sizes may differ by any factor, so it is found exactly."""
        travel = flow_program(self.communicating, self.setting).travel(self.by_pair(rates))
        return np.array([rate + float(travel.get(z, 0)) for rate, z in zip(rates, self.setting.suboptimal)])

    def cheapest_flow(self, cuts: sparse.csr_array, units: Array) -> Flow:
        """Each cut asks for Σ η · cut ≥ 1. `units` gives the likely size of each rate."""
        costs = self.gaps[self.costly] * units
        balances, sizes = self.scaled_balances(units)
        rows = sparse.csc_array(sparse.vstack([balances, -cuts * units, -sparse.eye_array(len(units))]))
        bounds = np.concatenate([np.zeros(len(sizes)), -np.ones(cuts.shape[0]), np.zeros(len(units))])
        primal, dual = ConeProgram(costs / costs.sum(), rows, bounds, len(sizes)).solve()
        dual *= costs.sum()
        prices = dual[len(sizes) : len(sizes) + cuts.shape[0]]
        return Flow(float(costs @ primal), np.maximum(primal, 1e-6) * units, prices)

    def scaled_balances(self, units: Array) -> tuple[sparse.csr_array, Array]:
        """The balances in these units, each divided by its size. The first follows from the others, and is left out."""
        balances = self.balances[1:] * units
        sizes = np.asarray(abs(balances).sum(axis=1), float)
        return sparse.csr_array(balances / sizes[:, None]), sizes

    def greedy(self, values: Array) -> Indices:
        """The pair of each state with the highest value, along the last axis."""
        ends = np.flatnonzero(np.diff(self.state, prepend=-1, append=-1))
        best = [start + values[..., start:stop].argmax(axis=-1) for start, stop in pairwise(ends)]
        return np.stack(best, axis=-1)

    def exact_policy(self, chosen: Indices) -> Policy:
        actions = dict(self.pairs[int(i)] for i in chosen)
        return tuple(actions.get(x, 0) for x in self.setting.model.states)

    def exact_kernel(self, i: int, p: Array, to_best: float, best: int, q: Array, to_one: float) -> Kernel:
        """Pair i with these masses on its own outcomes, and further mass on a state and on the reward 1."""
        phi = self.setting.model[self.pairs[i]]
        transitions = phi.p if self.known.transitions else _exact_law(phi.p, p, self.states[best], to_best)
        rewards = phi.q if self.known.rewards else _exact_law(phi.q, q, ONE, to_one)
        return Kernel(transitions, rewards)

    def within_class(self, potential: Vector) -> Vector:
        return shifted(self.communicating, potential, [ZERO] * len(self.communicating.places))

    def by_pair(self, values: Array) -> Mapping[Pair, Fraction]:
        """From one value for each costly pair."""
        return dict(zip(self.setting.suboptimal, map(Fraction, values.tolist())))


def solved(systems: Array, constants: Array) -> Array:
    """A state that is nearly out of reach makes a system singular in floats. Its models are then given up."""
    try:
        return np.linalg.solve(systems, constants[..., None])[..., 0].astype(float)
    except np.linalg.LinAlgError:
        return np.full(constants.shape, np.nan)


def flow_program(communicating: CommunicatingClass, setting: Setting) -> RateProgram:
    return RateProgram(setting, communicating.balances(setting.suboptimal))


def shifted(communicating: CommunicatingClass, potential: Vector, shifts: Iterable[Fraction]) -> Vector:
    """Raise each place by its shift, which keeps the gaps on Z* at 0. States that are left out go to the bottom."""
    raised = {x: potential[x] + shift for place, shift in zip(communicating.places, shifts) for x in place}
    lowest = min(raised.values())
    return Vector(raised.get(x, lowest) - lowest for x in communicating.model.states)


def _padded(rows: Sequence[Iterable[Fraction | int]]) -> Array:
    floats = [[float(value) for value in row] for row in rows]
    width = max(map(len, floats))
    return np.array([row + [0.0] * (width - len(row)) for row in floats])


def _exact_law(law: Distribution[Outcome], masses: Array, best: Outcome, further: float) -> Distribution[Outcome]:
    if len(law) == 1 and not further:
        return law
    floats = dict(zip(law, masses.tolist()))
    if further:
        floats[best] = floats.get(best, 0.0) + further
    scale = 2 ** (_MASS_BITS - int(np.frexp(min(floats.values()))[1]))
    return Distribution({outcome: int(Fraction(mass) * scale) for outcome, mass in floats.items()})
