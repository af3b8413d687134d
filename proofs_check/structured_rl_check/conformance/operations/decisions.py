"""Section 5: the action that Algorithm 1 plays."""

from structured_rl.spec.algorithm import Decision, log_squared
from structured_rl.spec.conformity import conforms
from structured_rl.spec.connectivity import is_ergodic
from structured_rl_check.conformance.adapters.contract import Declaration
from structured_rl_check.conformance.inputs.decisions import DecisionInput
from structured_rl_check.conformance.operations.base import NotJudged, Operation, Terms, Wrong, read_action
from structured_rl_check.conformance.operations.conditioning import BEYOND_DOUBLES


def allowed_actions(decision: Decision) -> list[int]:
    """Every action that is not proved to depart from Algorithm 1."""
    return [a for a in range(len(decision.plays)) if conforms(decision, a) is not False]


def _paper_decides(step: DecisionInput, declared: Declaration) -> bool:
    """No ruling of ours is involved: no C(y) is empty, and φ′ is ergodic."""
    if (step.lipschitz is not None) != (declared.del_variant == "del-lip"):
        return False
    plays = [[sum(pair.arrivals) for pair in row] for row in step.seen]
    if any(max(row) < log_squared(sum(row) + (y == step.state)) for y, row in enumerate(plays)):
        return False
    restriction = step.decision(declared.del_variant).restriction
    return is_ergodic(restriction.model.restricted(restriction.allowed))


def _judge(step: DecisionInput, answer: object, terms: Terms) -> None:
    decision = step.decision(terms.declared.del_variant)
    if (a := read_action(answer, len(decision.plays), "the action")) in (allowed := allowed_actions(decision)):
        return
    if not terms.exact and any(len(actions) > 1 for actions in decision.restriction.optimal_actions):
        raise NotJudged(BEYOND_DOUBLES)
    raise Wrong(f"at t = {decision.t} the phase is {decision.phase.title()}, which allows {allowed} and not {a}")


OPERATIONS = (
    Operation(
        "del_action",
        DecisionInput,
        ("counts", "earned", "state", "gamma", "structure"),
        "any action that Algorithm 1 may play, given N(x, a, y) and each pair's total of rewards, which are 0 or 1",
        lambda step, declared: step.decision(declared.del_variant).action,
        _judge,
        _paper_decides,
    ),
)
