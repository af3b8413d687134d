"""Section 5: Algorithm 1, DEL(γ), as printed. The comments in its functions are the lines of the paper's box."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import count
from typing import Literal, TypeAlias

from structured_rl.exact import functions
from structured_rl.exact.enclosures import Operand, Real, require_exact
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.covering import Rates
from structured_rl.spec.estimates import Counts, empirical_model
from structured_rl.spec.model import MDP, Correspondence, Pair
from structured_rl.spec.restriction import (
    FeasibleRates,
    RestrictedSetting,
    Restriction,
    confuses_itself,
    restrict,
    restricted_setting,
)

Phase: TypeAlias = Literal["monotonize", "estimate", "exploit", "explore"]
Environment: TypeAlias = Callable[[int, int], tuple[Fraction, int]]
"""Given X_t and A_t, it returns R_t and X_{t+1}."""


@dataclass(frozen=True)
class DEL:
    """The input of Algorithm 1: γ, and the structure Φ through its set of feasible rates."""

    gamma: Fraction
    feasible: Callable[[RestrictedSetting], FeasibleRates]
    """F_Φ(φ; C, ζ). The simplified versions of DEL put F_un(φ; C, ζ) or F_lip(φ; C, ζ) here."""
    estimate: Callable[[Counts], MDP] = empirical_model
    """φ_t. Rewards or transitions that Φ fixes replace their estimates (ruling 10)."""

    # Not in the paper. `del-tight` has ζ_t = 0, and is repaired and lazy.
    zeta: Callable[[int], Real] | None = None
    """A function of t to use in place of the printed ζ_t."""
    repaired: bool = False
    """When F is empty, the pairs with δ_t > 0 keep their usual rates."""
    lazy: bool = False
    """The estimate of a pair of C_t changes only when its count reaches a power of two, so φ′_t seldom changes."""

    # A learner may put these two behind a warm start or a cache, which changes no answer.
    restrict: Callable[[MDP, Correspondence], Restriction] = restrict
    setting: Callable[[Restriction, Real], RestrictedSetting] = restricted_setting


def run(algorithm: DEL, shape: Sequence[int], X_1: int, environment: Environment) -> Iterator["Decision"]:
    """Algorithm 1, where state x has shape[x] actions. A learner's `reset`, `play` and `update` are its three parts.

    Theorem 4. If rewards are Bernoulli, φ is ergodic, (i) φ lies in the interior of Φ, and the solution η*(φ) is
    (ii) unique and (iii) continuous at φ, then

        (4)  lim sup R_T / log T ≤ (1 + γ) K_Φ(φ).

    With F_un or F_lip in place of F_Φ, the constant is K_un or K_lip.
    As printed this fails on the arms (1/2, 1/2, 3/4). With the repair in `step` it holds without structure.
    """
    # Initialize N_1(x) ← 1[x = X_1], N_1(x, a) ← 0, p_1(y|x, a) ← 1/|S|, r_1(x, a) ← 0, and φ_1 accordingly.
    # The box also sets s_1(x) ← 0, which it never reads.
    counts = Counts.start(shape)
    x = X_1
    # for t = 1, …, T do
    for t in count(1):
        decision = step(algorithm, counts, x, t)
        yield decision
        # Select action A_t, and observe the next state X_{t+1} and the instantaneous reward R_t.
        reward, y = environment(x, decision.action)
        # Update φ_{t+1}, N_{t+1}(x) and N_{t+1}(x, a) for each (x, a).
        counts = counts.after(x, decision.action, reward, y)
        x = y


def step(algorithm: DEL, counts: Counts, x: int, t: int) -> "Decision":
    """The body of the loop at time t, in the state x = X_t. Each phase plays the least-played of some actions."""
    N = counts.plays
    visits = counts.visits(x)

    # For each x, let C_t(x) := {a : N_t(x, a) ≥ log² N_t(x)}, φ′_t := φ_t(C_t), h′_t := h*_{φ′_t},
    C = tuple(well_sampled(N[y], log_squared(visits[y])) for y in range(len(N)))
    phi = algorithm.estimate(counts.lagging(C) if algorithm.lazy else counts)
    restriction = algorithm.restrict(phi, C)
    optimal = restriction.optimal_actions[x]
    # ζ_t := 1 / (1 + log log t) and γ_t := (1 + γ)(1 + log t).
    zeta = require_exact((algorithm.zeta or printed_zeta)(t))
    gamma_t = require_exact(exploration_level(algorithm.gamma, t))

    setting = algorithm.setting(restriction, zeta) if restriction.gain.is_constant else None
    decide = partial(Decision, t, x, N[x], restriction, setting, zeta, gamma_t)

    # if N_t(X_t, a) < log² N_t(X_t) + 1 for all a ∈ O(X_t; φ′_t) then Monotonize, among O(X_t; φ′_t).
    if all(N[x][a] < log_squared(visits[x]) + 1 for a in optimal):
        return decide("monotonize", optimal)

    # else if N_t(X_t, a) < log N_t(X_t) / (1 + log log N_t(X_t)) for some a then Estimate, among all actions.
    # So does a gain that differs between states (ruling 8).
    if min(N[x]) < estimation_level(visits[x]) or setting is None:
        return decide("estimate", tuple(phi.actions(x)))

    # else if N_t / γ_t ∈ F_Φ(φ_t; C_t, ζ_t) then Exploit, among O(X_t; φ′_t).
    # None stands for the empty set. F is empty exactly when φ_t is itself confusing.
    F = None if confuses_itself(setting) else algorithm.feasible(setting)
    is_member = F is not None and F.contains(counts.plays_by_pair, gamma_t)
    if is_member:
        return decide("exploit", optimal, F)

    # else, for each (x, a), let δ_t(x, a) := δ*(x, a; φ_t, C_t, ζ_t), which is `setting.gap`,
    # and F_t := F_Φ(φ_t; C_t, ζ_t) ∩ {η : η(x, a) = ∞ if δ_t(x, a) = 0}. It is empty exactly when F is.
    F_t = F
    if F is None and algorithm.repaired:
        # Not in the paper: our repair. The pairs with δ_t = 0 count as optimal, and then the set is not empty.
        F_t = algorithm.feasible(setting.gapless_as_optimal)

    # Explore, among the a with N_t(X_t, a) ≤ η_t(X_t, a) γ_t.
    wanted = tuple(a for a in phi.actions(x) if N[x][a] <= eta_t(setting, F_t, (x, a)) * gamma_t)
    return decide("explore", wanted, F, F_t, _left_open(is_member, F_t))


def eta_t(setting: RestrictedSetting, F_t: FeasibleRates | None, z: Pair) -> Fraction | Infinity:
    # if F_t = ∅ then let η_t(x, a) = ∞ if δ_t(x, a) = 0, and η_t(x, a) = 0 otherwise,
    # else obtain a solution η_t of P(δ_t, F_t), which is ∞ there too.
    if setting.gap(z) == 0:
        return INFINITY
    return ZERO if F_t is None else F_t.rate(z)


def log(u: Operand) -> Real:
    """The paper's logarithm, which is 0 below 1 (ruling 1)."""
    return functions.log(u) if u > 1 else ZERO


def log_squared(visits: int) -> Real:
    """log² N_t(x)."""
    return log(visits) ** 2


def well_sampled(plays: Sequence[int], level: Operand) -> tuple[int, ...]:
    """C_t(x): the actions whose plays reach the level. If none does, the most-played ones (ruling 9)."""
    most = max(plays)
    return tuple(a for a, n in enumerate(plays) if n == most or n >= level)


def printed_zeta(t: int) -> Real:
    """ζ_t."""
    return 1 / (1 + log(log(t)))


def exploration_level(gamma: Fraction, t: int) -> Real:
    """γ_t."""
    return (1 + gamma) * (1 + log(t))


def estimation_level(visits: int) -> Real:
    """The plays that Estimate asks of every action of a state."""
    return log(visits) / (1 + log(log(visits)))


def least_played(plays: Sequence[int], actions: Iterable[int]) -> int:
    """arg min N_t(X_t, a). Among ties, the lowest index (ruling 7)."""
    return min(actions, key=plays.__getitem__)


# Not in the paper: the record of a step.

OpenQuestion: TypeAlias = Literal["membership", "rates"]


@dataclass(frozen=True)
class Decision:
    """The phase and the action of step t, with the quantities behind them."""

    t: int
    state: int
    plays: tuple[int, ...]
    """N_t(X_t, ·)."""
    restriction: Restriction
    """φ_t and C_t, with the g, h and O of φ′_t."""
    setting: RestrictedSetting | None
    """Holds δ_t. None when the gain of φ′_t is not constant."""
    zeta: Real
    gamma_t: Real
    phase: Phase
    candidates: tuple[int, ...]
    """The actions that the phase chooses among."""
    feasible: FeasibleRates | None = None
    """F, from Exploit on. None when it is empty."""
    F_t: FeasibleRates | None = None
    """In Explore, the set in which η_t is cheapest. It is F, or the repair's set where F is empty."""
    undecided: OpenQuestion | None = None
    """What a search left open in Explore, under a general structure. With "membership", N_t / γ_t may lie in F, and
    the paper's DEL would then exploit. With "rates", η_t lies in F but is not proved to solve P(δ_t, F_t)."""

    @property
    def action(self) -> int:
        """A_t."""
        return least_played(self.plays, self.candidates)

    @cached_property
    def eta(self) -> Rates | None:
        """η_t, in Explore."""
        if self.phase != "explore" or self.setting is None:
            return None
        return {z: eta_t(self.setting, self.F_t, z) for z in self.setting.pairs}

    def __repr__(self) -> str:
        doubt = f", {self.undecided} undecided" if self.undecided else ""
        return f"<Decision at t = {self.t} in state {self.state}: {self.phase}, action {self.action}{doubt}>"


def _left_open(is_member: bool | None, F: FeasibleRates | None) -> OpenQuestion | None:
    if is_member is None:
        return "membership"
    return None if F is None or F.cheapest_is_proved() else "rates"
