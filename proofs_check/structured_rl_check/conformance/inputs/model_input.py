"""A model as the input of an operation, with what some operations add: a policy, a structure, a discount and so on."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import msgspec

import structured_rl as srl
from structured_rl.api.planning import read_discount, read_horizon, read_radii
from structured_rl.api.policies import read_policy
from structured_rl.exact.rationals import ZERO
from structured_rl.formats.json_models import from_document
from structured_rl.search.policies import solve
from structured_rl.spec.connectivity import is_communicating, is_ergodic
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Table, require_same_pairs
from structured_rl.spec.optimality import Solution
from structured_rl.spec.policies import Policy
from structured_rl.spec.structure import Structure
from structured_rl.structures.intersection import placed_on
from structured_rl.structures.known import KnownRewards, KnownTransitions
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.adapters.contract import Domain, StructureKind
from structured_rl_check.conformance.inputs import simplifying
from structured_rl_check.conformance.inputs.simplifying import (
    bits,
    double,
    doubles,
    dyadic,
    merged,
    with_entry,
    without,
)
from structured_rl_check.generator.random_models import kernel_with_mean

_solve = lru_cache(maxsize=1024)(solve)

_DISCOUNTS = Fraction(1, 2), Fraction(9, 10), Fraction(99, 100)
_HORIZONS = 1, 2, 3, 10, 30
_RADII = tuple(Fraction(n, 32) for n in (4, 16, 1, 8, 2, 32, 6))


@dataclass(frozen=True)
class ModelInput:
    """Adapters receive means, so every reward here is Bernoulli, or a bare mean outside [0, 1]."""

    mdp: MDP
    policy: Policy | None = None
    kind: StructureKind | None = None
    lipschitz: Lipschitz | None = None
    psi: MDP | None = None
    discount: Fraction = ZERO
    horizon: int = 0
    radii: Table[Fraction] = ()

    @classmethod
    def of(cls, mdp: MDP, structure: Structure | None = None) -> "ModelInput":
        """The other arguments follow from the model. The policy takes the last and the first action in turn."""
        policy = tuple(0 if x % 2 else count - 1 for x, count in enumerate(mdp.shape))
        structure = placed_on(mdp, structure)
        if isinstance(structure, Lipschitz) and structure.action_numbers is not None:
            structure = None  # An adapter finds an action's position by its index, which here would be wrong.
        lipschitz = structure if isinstance(structure, Lipschitz) else None
        turn = sum(mdp[z].r.numerator for z in mdp.pairs)
        return cls(
            rebuilt(mdp, lambda k: kernel_with_mean(k.p, k.r)),
            policy,
            _KINDS.get(type(structure)),
            lipschitz,
            discount=_DISCOUNTS[turn % len(_DISCOUNTS)],
            horizon=_HORIZONS[turn % len(_HORIZONS)],
            radii=mdp.table(lambda z: _RADII[(turn + 3 * z[0] + z[1]) % len(_RADII)]),
        )

    @cached_property
    def solution(self) -> Solution:
        return _solve(self.mdp)

    @cached_property
    def domain(self) -> Domain:
        """The narrowest domain that holds the model, and ψ if there is one."""
        models = [self.mdp, self.psi] if self.psi else [self.mdp]
        if all(map(is_ergodic, models)):
            return "ergodic"
        return "communicating" if all(map(is_communicating, models)) else "all"

    @property
    def is_ragged(self) -> bool:
        return len(set(self.mdp.shape)) > 1

    @property
    def is_bernoulli(self) -> bool:
        return all(0 <= mdp[z].r <= 1 for mdp in (self.mdp, self.psi) if mdp for z in mdp.pairs)

    @property
    def structure(self) -> Structure | None:
        if self.kind == "known-rewards":
            return KnownRewards.of(self.mdp)
        return KnownTransitions.of(self.mdp) if self.kind == "known-transitions" else self.lipschitz

    def fields(self) -> dict[str, object]:
        return {
            **_tables(self.mdp),
            **(_tables(self.psi, "psi_") if self.psi else {}),
            "policy": self.policy and list(self.policy),
            "discount": self.discount,
            "horizon": self.horizon,
            "radii": [list(row) for row in self.radii],
            "structure": geometry(self.lipschitz) if self.lipschitz else self.kind and {"kind": self.kind},
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> "ModelInput":
        model = cls.of(*from_document({key: fields[key] for key in _MODEL_KEYS if fields.get(key) is not None}))
        if "psi_transitions" in fields:
            psi = cls.from_fields({"transitions": fields["psi_transitions"], "rewards": fields["psi_rewards"]}).mdp
            require_same_pairs(model.mdp, psi)
            model = replace(model, psi=psi)
        if "discount" in fields:
            model = replace(model, discount=read_discount(fields["discount"]))
        if "horizon" in fields:
            model = replace(model, horizon=read_horizon(fields["horizon"]))
        if "radii" in fields:
            model = replace(model, radii=read_radii(fields["radii"], model.mdp))
        if "policy" in fields:
            model = replace(model, policy=msgspec.convert(fields["policy"], tuple[int, ...]))
            read_policy(model.mdp, model.policy or ())
        return model

    def in_doubles(self) -> "ModelInput":
        rounded = self.mapped(lambda k: kernel_with_mean(dyadic(k.p), double(k.r)))
        rounded = replace(rounded, discount=double(self.discount), radii=tuple(map(doubles, self.radii)))
        if not self.lipschitz:
            return rounded
        x, a = self.lipschitz.states, self.lipschitz.actions
        constants = doubles([x.constant, a.constant, x.exponent, a.exponent])
        return replace(rounded, lipschitz=Lipschitz([*map(doubles, x.points)], [*map(doubles, a.points)], *constants))

    def reduced_to(self, parameters: Collection[str]) -> "ModelInput":
        """Without what an operation does not take, which would only hinder shrinking."""
        absent: dict[str, Any] = {"policy": None, "discount": ZERO, "horizon": 0, "radii": ()}
        model = replace(self, **{name: value for name, value in absent.items() if name not in parameters})
        return model if "structure" in parameters else replace(model, kind=None, lipschitz=None)

    def padded(self) -> "ModelInput":
        """Every state repeats its last action until all have as many."""
        width = max(self.mdp.shape)
        return self._rearranged(lambda table: [(*row, *row[-1:] * (width - len(row))) for row in table])

    def mapped(self, change: Callable[[Kernel], Kernel]) -> "ModelInput":
        return replace(self, mdp=rebuilt(self.mdp, change), psi=self.psi and rebuilt(self.psi, change))

    def keeping(self, actions: Sequence[Sequence[int]]) -> "ModelInput":
        """Only these actions of each state. Where the policy's action is gone, it takes the first."""
        policy = self.policy and tuple(kept.index(a) if a in kept else 0 for a, kept in zip(self.policy, actions))
        model = self._rearranged(lambda table: [tuple(row[a] for a in kept) for row, kept in zip(table, actions)])
        return replace(model, policy=policy)

    def simpler(self) -> Iterator["ModelInput"]:
        yield from self._with_fewer_states()
        yield from self._with_fewer_actions()
        yield from self._with_simpler_kernels()
        yield from self._with_simpler_arguments()

    @cached_property
    def size(self) -> tuple[int, ...]:
        kernels = [mdp[z] for mdp in (self.mdp, self.psi) if mdp for z in mdp.pairs]
        length = bits(number for k in kernels for number in (k.r, *k.p.values()))
        length += self.horizon + bits([self.discount, *chain.from_iterable(self.radii)])
        return len(self.mdp.states), len(self.mdp.pairs), sum(len(k.p) for k in kernels), length

    def _rearranged(self, change: Callable[[Table[Any]], Iterable[tuple[Any, ...]]]) -> "ModelInput":
        """The same change to each table that has an entry for every pair."""
        psi = self.psi and srl.MDP.of(change(self.psi.kernels))
        return replace(self, mdp=srl.MDP.of(change(self.mdp.kernels)), psi=psi, radii=tuple(change(self.radii)))

    def _with_simpler_arguments(self) -> Iterator["ModelInput"]:
        yield from (replace(self, discount=new) for new in simplifying.simpler_numbers(self.discount) if 0 < new < 1)
        yield from (
            replace(self, horizon=new) for new in (1, self.horizon // 2, self.horizon - 1) if 0 < new < self.horizon
        )
        for x, row in enumerate(self.radii):
            simpler_rows = (new for new in simplifying.simpler_lists(row) if min(new) >= 0)
            yield from (replace(self, radii=with_entry(self.radii, x, tuple(new))) for new in simpler_rows)

    def _with_fewer_states(self) -> Iterator["ModelInput"]:
        count = len(self.mdp.states)
        for kept in dict.fromkeys(size for size in (1, 2, 3, count // 2) if 0 < size < count - 1):
            for first in True, False:
                model = self
                for size in range(count, kept, -1):
                    model = model._merging(size - 1, size - 2) if first else model._merging(0, 1)
                yield model
        yield from (self._merging(*merge) for merge in simplifying.merges(count))

    def _merging(self, dropped: int, heir: int) -> "ModelInput":
        model = self.mapped(lambda k: Kernel(merged(k.p, dropped, heir), k.reward))
        model = model._rearranged(lambda table: without(table, dropped))
        lipschitz = self.lipschitz and without_point(self.lipschitz, state=dropped)
        return replace(model, policy=self.policy and without(self.policy, dropped), lipschitz=lipschitz)

    def _with_fewer_actions(self) -> Iterator["ModelInput"]:
        actions = [tuple(self.mdp.actions(x)) for x in self.mdp.states]
        if self.policy:
            yield self.keeping([[a] for a in self.policy])
        for a in reversed(range(max(self.mdp.shape))):
            if max(self.mdp.shape) > 1:
                model = self.keeping([without(row, a) or row for row in actions])
                yield replace(model, lipschitz=self.lipschitz and without_point(self.lipschitz, action=a))
        if min(self.mdp.shape) > 1 and not self.lipschitz:
            yield self.keeping([[a] for a in self.solution.policy])
        for x, a in reversed(self.mdp.pairs):
            if len(actions[x]) > 1 and not self.lipschitz:
                yield self.keeping(with_entry(actions, x, without(actions[x], a)))

    def _with_simpler_kernels(self) -> Iterator["ModelInput"]:
        """A pair on which φ and ψ agree changes in both."""
        for z in self.mdp.pairs:
            shared = self.psi and self.psi[z] == self.mdp[z]
            for new in _simpler_kernels(self.mdp[z]):
                psi = self.psi.changed({z: new}) if self.psi and shared else self.psi
                yield replace(self, mdp=self.mdp.changed({z: new}), psi=psi)
            if self.psi and not shared:
                for new in self.mdp[z], *_simpler_kernels(self.psi[z]):
                    yield replace(self, psi=self.psi.changed({z: new}))


def geometry(structure: Lipschitz) -> dict[str, object]:
    """The structure as an adapter receives it."""
    x, a = structure.states, structure.actions
    points: dict[str, object] = {"kind": "lipschitz"}
    points |= {"states": [list(point) for point in x.points], "actions": [list(point) for point in a.points]}
    return points | {"L": x.constant, "L_prime": a.constant, "alpha": x.exponent, "alpha_prime": a.exponent}


def without_point(structure: Lipschitz, state: int | None = None, action: int | None = None) -> Lipschitz:
    x, a = structure.states, structure.actions
    states = x.points if state is None else without(x.points, state)
    actions = a.points if action is None else without(a.points, action)
    return Lipschitz(states, actions, x.constant, a.constant, x.exponent, a.exponent)


def rebuilt(mdp: MDP, change: Callable[[Kernel], Kernel]) -> MDP:
    return srl.MDP.of(mdp.table(lambda z: change(mdp[z])))


_MODEL_KEYS = "transitions", "rewards", "structure"
_KINDS: Mapping[type, StructureKind] = {
    Lipschitz: "lipschitz",
    KnownRewards: "known-rewards",
    KnownTransitions: "known-transitions",
}


def _simpler_kernels(old: Kernel) -> Iterator[Kernel]:
    yield from (Kernel(p, old.reward) for p in simplifying.simpler_distributions(old.p))
    yield from (kernel_with_mean(old.p, mean) for mean in simplifying.simpler_numbers(old.r))


def _tables(mdp: MDP, prefix: str = "") -> dict[str, object]:
    transitions = [[list(row) for row in state] for state in mdp.transitions]
    return {f"{prefix}transitions": transitions, f"{prefix}rewards": [list(row) for row in mdp.mean_rewards]}
