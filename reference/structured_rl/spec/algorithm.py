"""Section 5: one step of DEL(γ), Algorithm 1, as printed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from structured_rl.exact import functions
from structured_rl.exact.enclosures import Operand, Real
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.covering import Rates
from structured_rl.spec.estimates import Counts, empirical_model
from structured_rl.spec.model import MDP
from structured_rl.spec.optimality import solve
from structured_rl.spec.restriction import (
    FeasibleRates,
    Restriction,
    Solver,
    confuses_itself,
    restrict,
    restricted_setting,
)
from structured_rl.spec.setting import Setting

Phase: TypeAlias = Literal["monotonize", "estimate", "exploit", "explore"]


@dataclass(frozen=True)
class Decision:
    """The phase and the action of step t, with the quantities behind them."""

    t: int
    state: int
    plays: tuple[int, ...]
    """N_t(X_t, ·)."""
    phase: Phase
    candidates: tuple[int, ...]
    """The actions that the phase chooses among."""
    restriction: Restriction
    """φ_t and C_t, with the g, h and O of φ′_t."""
    setting: Setting | None
    """Holds δ_t. None when the gain of φ′_t is not constant."""
    zeta: Real
    gamma_t: Real
    feasible: FeasibleRates | None = None
    """F, from Exploit on. None when it is empty."""
    eta: Rates | None = None
    """η_t, in Explore."""

    @property
    def action(self) -> int:
        return least_played(self.plays, self.candidates)

    def __repr__(self) -> str:
        return f"<Decision at t = {self.t} in state {self.state}: {self.phase}, action {self.action}>"


def log(u: Operand) -> Real:
    """The paper's logarithm, which is 0 below 1 (ruling 1)."""
    return functions.log(u) if u > 1 else ZERO


def printed_zeta(t: int) -> Real:
    """ζ_t."""
    return 1 / (1 + log(log(t)))


def exploration_level(gamma: Fraction, t: int) -> Real:
    """γ_t."""
    return (1 + gamma) * (1 + log(t))


def log_squared(visits: int) -> Real:
    return log(visits) ** 2


def estimation_level(visits: int) -> Real:
    return log(visits) / (1 + log(log(visits)))


def well_sampled(plays: Sequence[int], level: Operand) -> tuple[int, ...]:
    """C_t(x), at the level log² N_t(x). If no action reaches it, the most-played ones (ruling 9)."""
    return tuple(a for a, n in enumerate(plays) if n == max(plays) or n >= level)


def least_played(plays: Sequence[int], actions: Iterable[int]) -> int:
    """arg min N_t(X_t, a). Among ties, the lowest index (ruling 7)."""
    return min(actions, key=plays.__getitem__)


def step(
    counts: Counts,
    x: int,
    t: int,
    feasible: Callable[[Setting], FeasibleRates],
    gamma: Fraction = ONE,
    zeta: Callable[[int], Real] = printed_zeta,
    estimate: Callable[[Counts], MDP] = empirical_model,
    solver: Solver = solve,
) -> Decision:
    """The body of Algorithm 1's loop at time t, in state x = X_t."""
    phi, N, visits = estimate(counts), counts.plays, counts.visits(x)
    C = tuple(well_sampled(N[y], log_squared(visits[y])) for y in phi.states)
    restriction, zeta_t, gamma_t = restrict(phi, C, solver), zeta(t), exploration_level(gamma, t)
    setting = restricted_setting(restriction, zeta_t) if restriction.gain.is_constant else None
    optimal = restriction.optimal_actions[x]

    def play(phase: Phase, among: Iterable[int], F: FeasibleRates | None = None, eta: Rates | None = None) -> Decision:
        return Decision(t, x, N[x], phase, tuple(among), restriction, setting, zeta_t, gamma_t, F, eta)

    if all(N[x][a] < log_squared(visits[x]) + 1 for a in optimal):
        return play("monotonize", optimal)

    if setting is None or min(N[x]) < estimation_level(visits[x]):  # No constant gain: ruling 8.
        return play("estimate", phi.actions(x))

    F = None if confuses_itself(setting) else feasible(setting)
    if F is not None and F.contains({(y, a): Fraction(N[y][a]) for y, a in phi.pairs}, gamma_t):
        return play("exploit", optimal, F)

    solution = {} if F is None else F.cheapest()
    eta: Rates = {z: INFINITY if setting.gap(z) == 0 else solution.get(z, ZERO) for z in phi.pairs}
    wanted = (a for a in phi.actions(x) if (rate := eta[x, a]) is INFINITY or N[x][a] <= rate * gamma_t)
    return play("explore", wanted, F, eta)
