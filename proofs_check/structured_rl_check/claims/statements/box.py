"""The box of Algorithm 1, stated a second time as a test that a decision passes or fails.

It reads the counts, and nothing from Section 5 of the specification. It takes Sections 3 and 4 from there, and finds
g*, h* and O by listing every policy.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import structured_rl as srl
from structured_rl.exact.distributions import Distribution, Vector, bernoulli
from structured_rl.exact.enclosures import Extended, Real
from structured_rl.exact.functions import log
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ZERO
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.algorithm import Decision
from structured_rl.spec.covering import Covering, P, Rates, cost
from structured_rl.spec.estimates import Counts
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.kinf import kinf
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.optimality import g_star, h_star
from structured_rl.spec.relaxations import F_lip, F_un, covering_set
from structured_rl.spec.setting import Setting
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.claims.statements.intervals import WIDTH, overlap


def ln(u: Real | int) -> Real:
    """1[u ≥ 1] log u."""
    return log(u) if u >= 1 else ZERO


@dataclass(frozen=True)
class Box:
    """Step t of DEL(γ) in state x, for counts in which every pair was played and paid 0 or 1."""

    learner: str
    structure: Lipschitz | None
    """Only del-lip uses it."""
    gamma: Fraction
    counts: Counts
    x: int
    t: int

    def objection(self, decision: Decision) -> str | None:
        """What is wrong with the decision, if anything."""
        if not overlap(decision.zeta, self.zeta) or not overlap(decision.gamma_t, self.gamma_t):
            return f"ζ_t is {self.zeta}, and γ_t is {self.gamma_t}"
        if decision.phase != self.phase:
            return f"the phase is {self.phase}, not {decision.phase}"
        plays = self.counts.plays[self.x]
        among = list(self.phi.actions(self.x) if self.phase == "estimate" else self.optimal[self.x])
        if self.phase == "explore":
            eta = decision.eta
            if eta is None or not self.is_eta_t(eta):
                return "η_t is not the one that the box asks for"
            among = [a for a, n in enumerate(plays) if (rate := eta[self.x, a]) is INFINITY or n <= rate * self.gamma_t]
        if sorted(decision.candidates) != among:
            return f"the phase chooses among {among}"
        if decision.action not in among or plays[decision.action] != min(plays[a] for a in among):
            return f"action {decision.action} is not the least played of {among}"
        return None

    @cached_property
    def phase(self) -> str:
        plays, log_visits = self.counts.plays[self.x], ln(self.visits(self.x))
        if max(plays[a] for a in self.optimal[self.x]) < log_visits**2 + 1:
            return "monotonize"
        if min(plays) < log_visits / (1 + ln(log_visits)) or not self.gain.is_constant:  # Ruling 8.
            return "estimate"
        N = {(y, a): Fraction(self.counts.plays[y][a]) for y, a in self.phi.pairs}
        return "exploit" if self.F is not None and self.F.contains(N, self.gamma_t) else "explore"

    def is_eta_t(self, eta: Rates) -> bool:
        """∞ where δ_t = 0. Elsewhere a solution of P(δ_t, F), or 0 if F is empty."""
        setting = self.setting
        if any((eta[z] is INFINITY) != (setting.gap(z) == 0) for z in self.phi.pairs):
            return False
        paid = cost(setting, eta)
        if self.F is None:
            return paid == 0
        least = P(setting, self.F) * (1 + WIDTH)  # Irrational weights are rounded (ruling 7).
        return eta in self.F and paid <= least

    @cached_property
    def zeta(self) -> Real:
        return 1 / (1 + ln(ln(self.t)))

    @cached_property
    def gamma_t(self) -> Real:
        return (1 + self.gamma) * (1 + ln(self.t))

    def visits(self, y: int) -> int:
        """N_t(y), which counts the present visit."""
        return sum(self.counts.plays[y]) + (y == self.x)

    @cached_property
    def phi(self) -> MDP:
        """φ_t."""
        return srl.MDP.of(
            [Kernel(Distribution(seen.next_states), bernoulli(seen.earned / seen.plays)) for seen in row]
            for row in self.counts.tallies
        )

    @cached_property
    def C(self) -> list[list[int]]:
        """C_t. Where it would be empty, it holds the most-played actions (ruling 9)."""
        C = []
        for y, plays in enumerate(self.counts.plays):
            enough = ln(self.visits(y)) ** 2
            C.append([a for a, n in enumerate(plays) if n >= enough or n == max(plays)])
        return C

    @cached_property
    def gain(self) -> Vector:
        return g_star(self.phi.restricted(self.C))

    @cached_property
    def bias(self) -> Vector:
        return h_star(self.phi.restricted(self.C))

    @cached_property
    def optimal(self) -> tuple[tuple[int, ...], ...]:
        """O(·; φ′_t). The term p·g matters only when the gain differs between states (ruling 8)."""
        optimal = []
        for y, allowed in enumerate(self.C):
            scores = {a: (self.phi[y, a].p @ self.gain, self.phi[y, a].value(self.bias)) for a in allowed}
            optimal.append(tuple(a for a in allowed if scores[a] == max(scores.values())))
        return tuple(optimal)

    @cached_property
    def setting(self) -> Setting:
        """φ_t with the g, h and O of φ′_t, and the gaps δ_t."""

        def delta_t(z: Pair) -> Fraction:
            gap = self.gain[0] + self.bias[z[0]] - self.phi[z].value(self.bias)
            return gap if gap > self.zeta else ZERO

        return Setting(self.phi, self.gain[0], self.bias, self.optimal, self.phi.table(delta_t))

    @cached_property
    def F(self) -> Covering | None:
        """None if it is empty: φ_t is then confusing itself, as some a ∉ O(x) has δ_t = 0."""
        setting = self.setting
        if any(setting.gap(z) == 0 for z in setting.suboptimal):
            return None
        return self._covering(setting)

    def lacks_plays(self, a: int) -> bool:
        """Without structure: δ_t = 0 at this action of x, or its plays do not meet its own constraint."""
        z = self.x, a
        if self.setting.gap(z) == 0:
            return True
        others = tuple(tuple(b for b in self.phi.actions(y) if (y, b) != z) for y in self.phi.states)
        own = self._covering(replace(self.setting, optimal_actions=others))
        return not own.contains({z: Fraction(self.counts.plays[self.x][a])}, self.gamma_t)

    def _covering(self, setting: Setting) -> Covering:
        if self.structure and self.learner == "del-lip":
            return F_lip(setting, self.structure)
        return F_un(setting) if self.learner == "del-un" else covering_set(setting, self._kinf_within_zeta)

    def _kinf_within_zeta(self, setting: Setting, z: Pair, target: Pair, c: Real) -> Extended:
        """The least KL(z) that brings the gap of z down to ζ_t."""
        return kinf(self.phi[z], self.bias, setting.threshold(z) - self.zeta, propose_kinf)
