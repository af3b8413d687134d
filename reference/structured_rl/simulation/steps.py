"""The input of Algorithm 1 for `del`, `del-un`, `del-lip` and `del-tight`, with the searches plugged in."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import TypeAlias

import structured_rl.mdp
from structured_rl.api.bounds import STRUCTURED_WIDTH
from structured_rl.api.lower_bounds import WEIGHTS
from structured_rl.errors import InputError, InvalidNumber, InvalidPolicy, InvalidStructure
from structured_rl.exact.enclosures import Enclosure, Operand, Real
from structured_rl.exact.linear_programs import WarmStart
from structured_rl.exact.rationals import ZERO, Number, rational
from structured_rl.search.bases import propose_basis
from structured_rl.search.policies import WarmSolver, solve
from structured_rl.simulation.caches import KeptSets, LastCall
from structured_rl.spec import algorithm, restriction
from structured_rl.spec.algorithm import DEL, Decision
from structured_rl.spec.covering import Rates
from structured_rl.spec.estimates import Counts, empirical_model
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.relaxations import covering_set
from structured_rl.spec.restriction import CoveringRates, FeasibleRates, RestrictedSetting
from structured_rl.spec.structure import Structure, Unstructured
from structured_rl.structures.intersection import lipschitz_part, parts_of
from structured_rl.structures.known import KnownRewards, KnownTransitions
from structured_rl.witness.structured import check_structured

PAPER_LEARNERS = ("del", "del-un", "del-lip")
ALGORITHM_1 = (*PAPER_LEARNERS, "del-tight")

Zeta: TypeAlias = Number | Callable[[int], Number]
"""In place of the printed ζ_t: a constant, or a function of t."""
Step: TypeAlias = Callable[[Counts, int, int], Decision]


def make_algorithm(name: str, structure: Structure | None = None, gamma: Number = 1, zeta: Zeta | None = None) -> DEL:
    """What `algorithm.run` and `algorithm.step` take. `del-tight` has our repair and ζ = 0, and ignores Φ."""
    if rational(gamma) <= 0:
        raise InvalidNumber(f"Algorithm 1 needs γ > 0, and {gamma} is not")
    restrict = partial(restriction.restrict, solver=WarmSolver())
    if name == "del-tight":
        if zeta is not None:
            raise InputError("del-tight has no option zeta: its ζ is 0")
        return DEL(
            rational(gamma),
            feasible=LastCall(KeptSets()),
            estimate=partial(estimate, None),
            zeta=partial(_zeta_at, ZERO),
            repaired=True,
            lazy=True,
            restrict=LastCall(restrict),
            setting=LastCall(restriction.restricted_setting),
        )
    feasible = _feasible_sets(name, structure)
    zeta_t = None if zeta is None else partial(_zeta_at, zeta if callable(zeta) else _checked_zeta(zeta))
    return DEL(rational(gamma), feasible, partial(estimate, structure), zeta_t, restrict=restrict)


def printed_step(name: str, structure: Structure | None = None, gamma: Number = 1, zeta: Zeta | None = None) -> Step:
    """The decision of Algorithm 1, as a function of the counts, the state and the time."""
    return partial(algorithm.step, make_algorithm(name, structure, gamma, zeta))


def setting_within(mdp: MDP, allowed: Sequence[Collection[int]] | None = None, zeta: Number = 0) -> RestrictedSetting:
    """φ with the g, h and O of φ(C), and the gaps δ*(·; φ, C, ζ). C is all actions by default."""
    C = tuple(tuple(sorted(set(actions))) for actions in allowed or map(mdp.actions, mdp.states))
    if len(C) != len(mdp.states) or not all(row and set(row) <= set(mdp.actions(x)) for x, row in enumerate(C)):
        raise InvalidPolicy("C needs, for each state, at least one of its actions and no others")
    return restriction.restricted_setting(restriction.restrict(mdp, C, solve), _checked_zeta(zeta))


def feasible_within(
    setting: RestrictedSetting, structure: Structure | None = None, name: str = "del"
) -> FeasibleRates | None:
    """F_Φ(φ; C, ζ), or the F_un or F_lip of the named learner. None when it is empty."""
    return None if restriction.confuses_itself(setting) else _feasible_sets(name, structure)(setting)


@dataclass(frozen=True)
class StructuredRates:
    """F_Φ(φ; C, ζ) under a general structure. Each answer is searched for from a cold start, and checked (ruling 7)."""

    structure: Structure
    setting: RestrictedSetting

    def contains(self, eta: Rates, level: Operand = 1) -> bool | None:
        from structured_rl.search.structured.membership import membership  # It imports the optimisers.

        return membership(self.setting, self.structure, eta, level).holds

    def rate(self, z: Pair) -> Fraction:
        rates, _, _ = self._solution
        return rates.get(z, ZERO)

    def cheapest_is_proved(self) -> bool:
        _, least_cost, cost = self._solution
        return cost - least_cost <= STRUCTURED_WIDTH * cost

    @cached_property
    def _solution(self) -> tuple[Mapping[Pair, Fraction], Fraction, Fraction]:
        """A member of F, a lower bound on the cost of every member, and its own cost."""
        from structured_rl.search.structured.bound import find_structured_proof

        conditions = self.structure.conditions(self.setting.model)
        proof = find_structured_proof(self.setting, conditions, STRUCTURED_WIDTH)
        return proof.rates, *check_structured(self.setting, conditions, proof)


def is_general(structure: Structure | None) -> bool:
    """Whether Φ is anything other than all models."""
    return not all(isinstance(part, Unstructured) for part in parts_of(structure))


def estimate(structure: Structure | None, counts: Counts) -> MDP:
    """φ_t, in which known rewards and transitions replace their estimates (ruling 10)."""
    phi = structured_rl.mdp.MDP.of(empirical_model(counts).kernels)
    for part in parts_of(structure):
        if isinstance(part, KnownRewards):
            phi = phi.changed({(x, a): Kernel(phi[x, a].p, part.laws[x][a]) for x, a in phi.pairs})
        elif isinstance(part, KnownTransitions):
            phi = phi.changed({(x, a): Kernel(part.laws[x][a], phi[x, a].q) for x, a in phi.pairs})
    return phi


def _feasible_sets(name: str, structure: Structure | None) -> Callable[[RestrictedSetting], FeasibleRates]:
    if name == "del":
        return partial(StructuredRates, structure) if structure and is_general(structure) else _unstructured_rates
    if name == "del-un":
        return _F_un_rates
    if name != "del-lip":
        raise InputError(f"the versions of Algorithm 1 are {', '.join(ALGORITHM_1)}, and {name!r} is none of them")
    if (lipschitz := lipschitz_part(structure)) is None:
        raise InvalidStructure("del-lip needs a Lipschitz structure")
    return partial(_F_lip_rates, lipschitz, WarmStart(propose_basis))


def _unstructured_rates(setting: RestrictedSetting) -> CoveringRates:
    """Without structure, Theorem 2 makes F_Φ a covering set."""
    return CoveringRates(setting, covering_set(setting, WEIGHTS["kl"]), propose_basis)


def _F_un_rates(setting: RestrictedSetting) -> CoveringRates:
    return CoveringRates(setting, restriction.F_un(setting), propose_basis)


def _F_lip_rates(structure: Lipschitz, search: WarmStart, setting: RestrictedSetting) -> CoveringRates:
    return CoveringRates(setting, restriction.F_lip(setting, structure), search)


def _zeta_at(zeta: Zeta, t: int) -> Real:
    return _checked_zeta(zeta(t) if callable(zeta) else zeta)


def _checked_zeta(zeta: Number) -> Real:
    value = zeta if isinstance(zeta, Enclosure) else rational(zeta)
    if value < 0:
        raise InvalidNumber(f"ζ cannot be negative, and {zeta} is")
    return value
