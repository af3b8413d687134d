"""Section 4 on input as users write it, with the searches plugged in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Literal, TypeAlias

from structured_rl.api.bounds import STRUCTURED_WIDTH, Bounds
from structured_rl.api.policies import OptimalPolicies
from structured_rl.errors import InputError, InvalidModel, InvalidNumber, NotApplicable
from structured_rl.exact.distributions import Vector
from structured_rl.exact.enclosures import DEFAULT_WIDTH, Extended, relative_width
from structured_rl.exact.infinity import INFINITY, Infinity, spells_infinity
from structured_rl.exact.rationals import Number, rational
from structured_rl.reading.rows import distribution
from structured_rl.reading.tables import index, listed, nested
from structured_rl.search.policies import solve
from structured_rl.search.progress import Progress, silent
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec import confusing, divergence, relaxations
from structured_rl.spec import kinf as theorem_2
from structured_rl.spec.beyond import communicating
from structured_rl.spec.confusing import Verdict
from structured_rl.spec.covering import Covering, Rates
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Predicate, Structure, Unstructured
from structured_rl.structures.intersection import DistantRewards, Intersection, lipschitz_part, placed_on
from structured_rl.witness.membership import Membership
from structured_rl.witness.problem import Problem

if TYPE_CHECKING:
    from sympy import Expr

RateTable: TypeAlias = Collection[Collection[Number]] | Mapping[Pair, Number]
"""η by state and action, or by pair. ∞ is `INFINITY`, `math.inf` or "inf"."""

WEIGHTS: Mapping[str, relaxations.Weight] = {
    "paper": relaxations.paper_weight,
    "sharp": relaxations.sharp_weight,
    "kl": partial(relaxations.kl_weight, propose_kinf),
}

_kl = lru_cache(divergence.kl)
"""Equal questions get the same object, which is equal to itself. Two equal irrationals could not be compared."""


def bounds(
    mdp: MDP,
    structure: Structure | None = None,
    *,
    width: Number = DEFAULT_WIDTH,
    structured_width: Number = STRUCTURED_WIDTH,
    progress: Progress = silent,
    any_size: bool = False,
) -> Bounds:
    """K_un, K_lip, K_unstructured and K_structured with their rates, each within a relative width.

    A large model that is not ergodic gets its constants only with `any_size`.
    """
    problem = Problem(mdp, structure, solve(mdp, progress))
    return Bounds(problem, relative_width(width), relative_width(structured_width), progress, any_size)


def setting(mdp: MDP) -> Setting:
    """(φ, g*, h*, O, δ*), which the functions of Section 4 in `spec` take."""
    return _section_4(Problem(mdp, None, solve(mdp)))


def optimal_policies(mdp: MDP) -> OptimalPolicies:
    """Π*, with `in`, `count()` and iteration."""
    return OptimalPolicies(mdp, solve(mdp))


def kl(p: Collection[Number], q: Collection[Number]) -> Extended:
    """KL(p, q) in nats, for two lists of probabilities."""
    first, second = listed(p, "p"), listed(q, "q")
    if len(first) != len(second):
        raise InvalidModel(f"the distributions have {len(first)} and {len(second)} outcomes")
    return _kl(distribution(range(len(first)), first), distribution(range(len(second)), second))


def divergence_expression(phi: Kernel, psi: Kernel) -> "Expr":
    """KL_{φ|ψ}(x, a) as an exact SymPy expression."""
    import sympy

    if not divergence.keeps_support(phi, psi):
        return sympy.oo
    states = [(p, p / psi.p[y]) for y, p in phi.p.items()]
    rewards = [(q, q / psi.q[v]) for v, q in phi.q.items()]
    return sympy.Add(*(sympy.Rational(weight) * sympy.log(sympy.Rational(ratio)) for weight, ratio in states + rewards))


def kinf(mdp: MDP, pair: Pair, threshold: Number | None = None, bias: Collection[Number] | None = None) -> Extended:
    """inf {KL(z) : r_ψ + p_ψ·h ≥ u}. By default h is h* and u is g* + h*(x), as in Theorem 2."""
    pair = _pair(mdp, pair)
    _ = mdp[pair].q
    solution = cache(partial(solve, mdp))
    h = solution().bias if bias is None else Vector(map(rational, listed(bias, "the bias")))
    if len(h) != len(mdp.states):
        raise InvalidModel(f"the bias has {len(h)} entries for {len(mdp.states)} states")
    u = _section_4(Problem(mdp, None, solution())).gain + h[pair[0]] if threshold is None else rational(threshold)
    return theorem_2.kinf(mdp[pair], h, u, propose_kinf)


def is_confusing(mdp: MDP, psi: MDP, structure: Structure | Predicate | None = None) -> Verdict:
    """Whether ψ ∈ Δ_Φ(φ). A false verdict says which condition fails, and where."""
    problem = Problem(mdp, None, solve(mdp))
    section_4 = problem.setting
    if problem.not_ergodic:
        if isinstance(structure, Structure):
            structure = Intersection([structure, DistantRewards(structure, section_4.left_out)])
        return communicating.is_confusing(problem.communicating, psi, structure, solve)
    return confusing.is_confusing(section_4, psi, structure, solve)


def is_confusing_at(mdp: MDP, pair: Pair, psi: MDP, structure: Structure | Predicate | None = None) -> Verdict:
    """Whether ψ ∈ Δ_Φ(x, a; φ), the single-pair set of Theorem 2."""
    return confusing.is_confusing_at(setting(mdp), _pair(mdp, pair), psi, structure)


def is_feasible(eta: RateTable, mdp: MDP, structure: Structure | None = None) -> Membership:
    """Whether η ∈ F_Φ(φ), with a violating confusing model or with multipliers that prove there is none."""
    from structured_rl.search.structured.membership import membership  # It imports the optimisers.

    problem = Problem(mdp, structure or Unstructured(), solve(mdp))
    if reason := problem.why_not("K_structured"):
        raise NotApplicable(reason)
    return membership(_section_4(problem), structure or Unstructured(), rates(eta, mdp))


@dataclass(frozen=True)
class FeasibleSet:
    """Finitely many constraints on η, tested with `in`. It lies inside F_Φ provided that φ ∈ Φ."""

    mdp: MDP
    covering: Covering

    def __contains__(self, eta: RateTable) -> bool:
        return rates(eta, self.mdp) in self.covering


def feasible_set(
    mdp: MDP, structure: Structure | None = None, weights: Literal["paper", "sharp", "kl"] = "paper"
) -> FeasibleSet:
    """F_un, or F_lip under a Lipschitz structure. Other weights give the sharp and the KL covering sets."""
    if weights not in WEIGHTS:
        raise InputError(f"the weights are one of {', '.join(WEIGHTS)}, not {weights!r}")
    lipschitz = lipschitz_part(placed_on(mdp, structure))
    section_4 = setting(mdp)
    if weights != "paper":
        return FeasibleSet(mdp, relaxations.covering_set(section_4, WEIGHTS[weights], lipschitz))
    return FeasibleSet(mdp, relaxations.F_lip(section_4, lipschitz) if lipschitz else relaxations.F_un(section_4))


def rates(eta: RateTable, mdp: MDP) -> Rates:
    if isinstance(eta, Mapping):
        return {_pair(mdp, pair): _rate(rate) for pair, rate in eta.items()}
    table = nested(eta, "rates")
    if tuple(map(len, table)) != mdp.shape:
        raise InvalidModel("η needs one rate for each state and action")
    return {(x, a): _rate(rate) for x, row in enumerate(table) for a, rate in enumerate(row)}


def _section_4(problem: Problem) -> Setting:
    """Section 4 holds as it stands wherever the optimal pairs connect every state."""
    if problem.needs_flow or not problem.is_communicating:
        raise NotApplicable(
            f"the model is {problem.not_ergodic}, and its optimal pairs do not connect every state; "
            "bounds and is_confusing still apply"
        )
    return problem.setting


def _rate(value: object) -> Fraction | Infinity:
    if spells_infinity(value):
        return INFINITY
    if (rate := rational(value)) < 0:
        raise InvalidNumber(f"the rate {value} is negative")
    return rate


def _pair(mdp: MDP, pair: object) -> Pair:
    if len(parts := listed(pair, "a pair")) != 2:
        raise InvalidModel("a pair is a state and an action")
    x = index(parts[0], len(mdp.states), "the state")
    return x, index(parts[1], len(mdp.actions(x)), "the action")
