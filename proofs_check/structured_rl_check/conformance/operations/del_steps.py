"""Section 5: the action that Algorithm 1 plays."""

from collections.abc import Iterator
from fractions import Fraction

from structured_rl.exact.infinity import INFINITY
from structured_rl.simulation.steps import printed_step
from structured_rl.spec.algorithm import Decision, log_squared
from structured_rl.spec.conformity import conforms
from structured_rl.spec.connectivity import is_ergodic
from structured_rl.spec.model import MDP
from structured_rl_check.conformance.adapters.contract import Declaration, Variant
from structured_rl_check.conformance.inputs.history_input import HistoryInput
from structured_rl_check.conformance.operations.conditioning import BEYOND_DOUBLES
from structured_rl_check.conformance.operations.judging import NotJudged, Operation, Terms, Wrong, read_action

BRANCHES = (
    "Monotonize",
    "Estimate",
    "Exploit",
    "Explore with F empty, an optimal action",
    "Explore with F empty, another action with δ_t = 0",
    "Explore by the rates η, an optimal action",
    "Explore by the rates η, a suboptimal action",
)


def branch_of(decision: Decision) -> str:
    if decision.phase != "explore":
        return decision.phase.title()
    is_suboptimal = decision.action not in decision.restriction.optimal_actions[decision.state]
    return BRANCHES[3 + 2 * (decision.feasible is not None) + is_suboptimal]


def allowed_actions(decision: Decision) -> list[int]:
    """Every action that is not proved to depart from Algorithm 1."""
    return [a for a in range(len(decision.plays)) if conforms(decision, a) is not False]


def restricted_model(decision: Decision) -> MDP:
    """φ′_t."""
    return decision.restriction.model.restricted(decision.restriction.allowed)


def paper_decides(history: HistoryInput, variant: Variant) -> bool:
    """No ruling of ours is involved: no C(y) is empty, and φ′ is ergodic."""
    if (history.lipschitz is not None) != (variant == "del-lip"):
        return False
    visits = history.counts.visits(history.state)
    if any(max(plays) < log_squared(n) for plays, n in zip(history.counts.plays, visits)):
        return False
    return is_ergodic(restricted_model(history.decision(variant)))


def nearby_decisions(history: HistoryInput, variant: Variant, margin: Fraction) -> Iterator[Decision]:
    """The step with γ_t larger by the factor 1 + margin and ζ_t by margin / 10, and with both as much smaller."""
    zeta = history.decision(variant).zeta
    for shift in margin, -margin:
        gamma = max((1 + history.gamma) * (1 + shift) - 1, history.gamma / 2)
        step = printed_step(variant, history.lipschitz, gamma, max(zeta + shift / 10, zeta / 2))
        yield step(history.counts, history.state, history.t)


def has_delicate_tie(decision: Decision, margin: Fraction) -> bool:
    """Whether O depends on a difference of at most margin / 10 between two actions with different estimates."""
    restriction = decision.restriction
    phi, h = restriction.model, restriction.bias
    for y in phi.states:
        best = phi[y, restriction.optimal_actions[y][0]]
        rivals = (phi[y, a] for a in restriction.allowed[y] if phi[y, a] != best)
        if any(best.value(h) - rival.value(h) <= margin / 10 for rival in rivals):
            return True
    return False


def _judge(history: HistoryInput, answer: object, terms: Terms) -> None:
    variant = terms.declared.del_variant
    decision = history.decision(variant)
    a = read_action(answer, len(decision.plays), "the action")
    if conforms(decision, a) is not False:
        return
    margin = 1000 * terms.tolerance
    if not terms.exact and has_delicate_tie(decision, margin):
        raise NotJudged(BEYOND_DOUBLES)
    if any(conforms(nearby, a) is not False for nearby in nearby_decisions(history, variant, margin)):
        raise NotJudged("the action is right for a γ_t and a ζ_t within the tolerance")
    phase = branch_of(decision).partition(",")[0]
    raise Wrong(f"at t = {decision.t} the phase is {phase}, which allows {allowed_actions(decision)} and not {a}")


def _working(history: HistoryInput, declared: Declaration) -> dict[str, object]:
    decision = history.decision(declared.del_variant)
    restriction = decision.restriction
    shown: dict[str, object] = {"C_t": restriction.allowed, "O": restriction.optimal_actions}
    if decision.setting and decision.phase in ("exploit", "explore"):
        shown |= {"h": restriction.bias, "H": decision.setting.span}
        shown |= {"ζ_t": decision.zeta, "δ_t": decision.setting.gaps, "γ_t": decision.gamma_t}
    if decision.eta:
        shown["η_t"] = restriction.model.table(lambda z: (decision.eta or {}).get(z, INFINITY))
    return shown


OPERATIONS = (
    Operation(
        "del_action",
        HistoryInput,
        ("counts", "earned", "state", "gamma", "structure"),
        "any action that Algorithm 1 may play, given N(x, a, y) and each pair's total of rewards, which are 0 or 1",
        lambda history, declared: history.decision(declared.del_variant).action,
        _judge,
        lambda history, declared: paper_decides(history, declared.del_variant),
        working=_working,
    ),
)
