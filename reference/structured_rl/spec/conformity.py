"""Section 5: the other actions that Algorithm 1 allows. Every tied action and every optimal η conforms (ruling 7)."""

from collections.abc import Sequence
from fractions import Fraction

from structured_rl.exact.linear_programs import Infeasible, LinearProgram, minimise
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.spec.algorithm import Decision
from structured_rl.spec.covering import cost, rational_rows
from structured_rl.spec.restriction import CoveringRates


def conforms(decision: Decision, a: int) -> bool | None:
    """Whether the step may play a. None means undecided, which only a general structure can be."""
    N, x, setting = decision.plays, decision.state, decision.setting
    if a not in range(len(N)):
        return False
    if a in decision.candidates and N[a] == N[decision.action]:
        return None if decision.undecided else True
    if setting is None or decision.F_t is None:
        return False
    rivals = [b for b in range(len(N)) if N[b] < N[a]]
    if any(setting.gap((x, b)) == 0 for b in rivals):  # Its rate is ∞, so it is always wanted.
        return False
    if not isinstance(decision.F_t, CoveringRates):
        return None
    return _some_optimum_plays(decision, decision.F_t, a, rivals)


def _some_optimum_plays(decision: Decision, F: CoveringRates, a: int, rivals: Sequence[int]) -> bool:
    """Whether some optimal η makes Explore want the action a, and none of its less-played rivals.

    With s = 1/γ_t that reads N(a) s ≤ η(a), and η(b) + margin ≤ N(b) s for each rival b, with a positive margin.
    1/γ_t is irrational, so s is a variable of a linear program, beside η and the margin. The values of s that work
    form an interval with rational ends, and the answer is whether 1/γ_t lies inside it.
    """
    N, x, pairs = decision.plays, decision.state, F.setting.suboptimal
    column = {z: j for j, z in enumerate(pairs)}
    s = len(pairs)
    margin = s + 1
    least_cost = cost(F.setting, {z: F.rate(z) for z in pairs})
    # Each row is (coefficients, bound), and asks for at least the bound.
    rows = [(row, ONE) for row in rational_rows(F.covering, column)]  # η ∈ F.
    rows.append(({column[z]: -F.setting.gap(z) for z in pairs}, -least_cost))  # η is optimal.
    rows += [({s: -ONE}, -ONE), ({margin: -ONE}, -ONE)]  # These only keep the program bounded.
    rows += [({s: Fraction(N[b]), column[x, b]: -ONE, margin: -ONE}, ZERO) for b in rivals]
    if (x, a) in column:
        rows.append(({column[x, a]: ONE, s: Fraction(-N[a])}, ZERO))

    def least(variable: int, sign: Fraction) -> Fraction:
        costs = [sign * (j == variable) for j in range(margin + 1)]
        return minimise(LinearProgram(costs, [row for row, _ in rows], [bound for _, bound in rows])).value

    try:
        largest_margin = -least(margin, -ONE)
        return largest_margin > 0 and least(s, ONE) < 1 / decision.gamma_t < -least(s, -ONE)
    except Infeasible:
        return False
