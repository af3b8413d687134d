"""Section 5: φ(C), δ*(·; φ, C, ζ), Δ_Φ(φ; C, ζ), F_Φ(φ; C, ζ), F_un(φ; C, ζ) and F_lip(φ; C, ζ)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Protocol

from structured_rl.errors import NotApplicable
from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import Operand, Real
from structured_rl.exact.linear_programs import BasisSearch
from structured_rl.exact.rationals import ZERO
from structured_rl.spec import relaxations
from structured_rl.spec.confusing import Verdict, is_challenging
from structured_rl.spec.covering import Covering, Rates, allocate, divergences
from structured_rl.spec.divergence import absolutely_continuous, divergence
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import MDP, Correspondence, Pair, Table
from structured_rl.spec.optimality import Solver, gaps, solve
from structured_rl.spec.policies import bellman
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Predicate, Structure


@dataclass(frozen=True)
class Restriction:
    """φ and C, with the g*, h* and O of φ(C). Actions keep the numbers that they have in φ."""

    model: MDP
    allowed: Correspondence
    gain: Vector
    bias: Vector
    optimal_actions: Correspondence


def restrict(phi: MDP, C: Correspondence, solver: Solver = solve) -> Restriction:
    """φ(C): the MDP in which state x has only the actions C(x)."""
    solution = solver(phi.restricted(C))
    optimal = tuple(tuple(allowed[i] for i in best) for allowed, best in zip(C, solution.optimal_actions))
    return Restriction(phi, C, solution.gain, solution.bias, optimal)


def delta_star(restriction: Restriction, zeta: Real) -> Table[Fraction]:
    """δ*(x, a; φ, C) = (B*_{φ(C)} h)(x) − (Bᵃ_φ h)(x), with h = h*_{φ(C)}.

    δ*(x, a; φ, C, ζ) is that gap, or 0 if it is at most ζ.
    """
    delta = gaps(bellman(restriction.model, restriction.bias), restriction.allowed)
    return tuple(tuple(gap if gap and zeta < gap else ZERO for gap in row) for row in delta)


def Delta_Phi(phi: MDP, C: Correspondence, zeta: Real, Phi: Iterable[MDP]) -> list[MDP]:
    """Δ_Φ(φ; C, ζ), for a given collection Φ of models: the ψ ∈ Φ ∪ {φ} with φ ≪ ψ such that

    (i) KL(x, a) = 0 for all a ∈ O(x; φ(C)), and (ii) δ*(x, a; ψ, C, ζ) = 0 for some a ∉ O(x; φ(C)).
    """
    optimal_actions = restrict(phi, C).optimal_actions
    optimal = [(x, a) for x, a in phi.pairs if a in optimal_actions[x]]
    others = [(x, a) for x, a in phi.pairs if a not in optimal_actions[x]]

    def is_confusing(psi: MDP) -> bool:
        delta = delta_star(restrict(psi, C), zeta)
        return (
            absolutely_continuous(phi, psi)
            and all(divergence(phi[z], psi[z]) == 0 for z in optimal)  # (i)
            and any(delta[x][a] == 0 for x, a in others)  # (ii)
        )

    return [psi for psi in dict.fromkeys([*Phi, phi]) if is_confusing(psi)]


def F_Phi(phi: MDP, C: Correspondence, zeta: Real, Phi: Iterable[MDP]) -> Covering:
    """F_Φ(φ; C, ζ) = {η : Σ η(z) KL_{φ|ψ}(z) ≥ 1 for every ψ ∈ Δ_Φ(φ; C, ζ)}, for a given collection Φ of models."""
    return Covering.of(divergences(phi, psi) for psi in Delta_Phi(phi, C, zeta, Phi))


@dataclass(frozen=True)
class RestrictedSetting(Setting):
    """(φ; C, ζ) in the form that Section 4 takes: φ with the g, h and O of φ(C), and the gaps δ*(·; φ, C, ζ).

    Its `span` is H_{φ(C)}. This φ is an estimate, which need not be ergodic or lie in Φ.
    """

    zeta: Real
    ties_count = True
    """δ*(x, a; ψ, C, ζ) = 0 holds at the threshold too, even when ζ = 0 (ruling 13)."""

    def threshold(self, z: Pair) -> Real:
        """g + h(x) − ζ."""
        return super().threshold(z) - self.zeta

    @cached_property
    def gapless_as_optimal(self) -> "RestrictedSetting":
        """For our repair of Algorithm 1: the same record, with {a : δ*(x, a; φ, C, ζ) = 0} in the place of O(x)."""
        gapless = tuple(tuple(a for a, gap in enumerate(row) if gap == 0) for row in self.gaps)
        return replace(self, optimal_actions=gapless)


def restricted_setting(restriction: Restriction, zeta: Real) -> RestrictedSetting:
    if not restriction.gain.is_constant:
        raise NotApplicable("φ(C) has no gaps, because its optimal gain differs between states")
    phi, g, h = restriction.model, restriction.gain[0], restriction.bias
    return RestrictedSetting(phi, g, h, restriction.optimal_actions, delta_star(restriction, zeta), zeta)


def F_un(setting: RestrictedSetting) -> Covering:
    """F_un(φ; C, ζ): Section 4's F_un, with the gaps δ*(·; φ, C, ζ) and the H and O of φ(C) (ruling 6)."""
    return relaxations.F_un(setting)


def F_lip(setting: RestrictedSetting, structure: Lipschitz) -> Covering:
    """F_lip(φ; C, ζ): equation (3), with the same gaps, H and O."""
    return relaxations.F_lip(setting, structure)


# Not in the paper: how these sets are computed when Φ is infinite.


def is_confusing_within(setting: Setting, psi: MDP, structure: Structure | Predicate | None) -> Verdict:
    """ψ ∈ Δ_Φ(φ; C, ζ) without solving ψ(C): condition (ii) is that ψ challenges at some a ∉ O(x) (ruling 13)."""
    return is_challenging(setting, psi, None if psi == setting.model else structure)


def confuses_itself(setting: Setting) -> bool:
    """φ ∈ Δ_Φ(φ; C, ζ), which needs only (ii). No rates tell φ from itself, so this is when F(φ; C, ζ) is empty."""
    return any(setting.gap(z) == 0 for z in setting.suboptimal)


class FeasibleRates(Protocol):
    """What DEL asks of a set F of rates that is not empty."""

    def contains(self, eta: Rates, level: Operand = 1) -> bool | None:
        """Whether η / level ∈ F. None means undecided."""

    def rate(self, z: Pair) -> Fraction:
        """η(z) at a pair with δ > 0, for one member η of F that is meant to solve P(δ, F)."""

    def cheapest_is_proved(self) -> bool:
        """Whether that member is proved to solve it, to the precision of ruling 7."""


@dataclass(frozen=True)
class CoveringRates:
    """A set of finitely many constraints: F_un(φ; C, ζ), F_lip(φ; C, ζ), or F_Φ(φ; C, ζ) without structure."""

    setting: Setting
    covering: Covering
    search: BasisSearch | None = None

    def contains(self, eta: Rates, level: Operand = 1) -> bool:
        return self.covering.contains(eta, level)

    def rate(self, z: Pair) -> Fraction:
        """If no constraint joins two pairs, each rate solves a program of its own."""
        rows = self.covering.rows
        if all(len(row) == 1 for row in rows):
            return allocate({z: self.setting.gap(z)}, Covering([row for row in rows if z in row])).rates[z]
        return self._cheapest[z]

    def cheapest_is_proved(self) -> bool:
        return True

    @cached_property
    def _cheapest(self) -> Mapping[Pair, Fraction]:
        return allocate(self.setting.costs, self.covering, self.search).rates
