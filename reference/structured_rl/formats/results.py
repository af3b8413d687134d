"""The document that `analyze --json` prints and a certificate proves."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import prod

from structured_rl.display.sentences import NO_GAPS, NO_POSITIVE_GAP
from structured_rl.exact.enclosures import Real, interval
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import exact_text
from structured_rl.formats.proofs import document_of
from structured_rl.spec.optimal_policies import OptimalPolicies
from structured_rl.spec.relaxations import A_lip, S_lip, printed_lipschitz_bound, printed_unstructured_bound
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import LOWER_BOUNDS, Constant, Problem

_MOST_POLICIES = 10**5
"""Beyond this many policies, counting Π* of a model that is not ergodic may take long."""


def results_document(problem: Problem, bounds: Mapping[Constant, Bound | None]) -> dict[str, object]:
    mdp, solution = problem.mdp, problem.solution
    printed = printed_bounds(problem)
    document: dict[str, object] = {
        "states": [mdp.names.state(x) for x in mdp.states],
        "actions": [[mdp.names.action(x, a) for a in mdp.actions(x)] for x in mdp.states],
        "ergodic": problem.not_ergodic is None,
        "communicating": problem.is_communicating,
        "gain": _texts(solution.gain),
        "bias": _texts(solution.bias),
        "gaps": solution.gaps and [_texts(row) for row in solution.gaps],
        "optimal_actions": [list(actions) for actions in solution.optimal_actions],
        "optimal_policies": count_optimal_policies(problem),
        "span": exact_text(solution.span),
        "min_gap": None if (least := solution.min_gap) is None else exact_text(least),
        **{name: bound and ends_document(bound.lower, bound.upper) for name, bound in bounds.items()},
        **{
            name: None if isinstance(value, str) else ends_document(*interval(value)) for name, value in printed.items()
        },
        "optimal_action_names": [
            [mdp.names.action(x, a) for a in actions] for x, actions in enumerate(solution.optimal_actions)
        ],
        "rates": {name: [_texts(row) for row in bound.rates] for name, bound in bounds.items() if bound},
        "confusing_models": {
            name: [document_of(alternative) for alternative in bound.alternatives]
            for name, bound in bounds.items()
            if bound and name in LOWER_BOUNDS
        },
    }
    if any(bounds.values()) and problem.not_ergodic:
        document["left_out"] = sorted(problem.communicating.left_out)
        document["travel"] = {name: [_texts(row) for row in bound.travel] for name, bound in bounds.items() if bound}
    if warnings := {name: bound.warning for name, bound in bounds.items() if bound and bound.warning}:
        document["warnings"] = warnings
    reasons: dict[str, object] = {
        "ergodic": problem.not_ergodic,
        "gaps": NO_GAPS,
        "min_gap": NO_POSITIVE_GAP if solution.gaps else NO_GAPS,
        "optimal_policies": "there are too many policies to count by default",
        **{name: problem.why_absent(name) for name in bounds},
        **printed,
    }
    return document | {"reasons": {key: reason for key, reason in reasons.items() if not document[key]}}


def printed_bounds(problem: Problem) -> dict[str, Real | str]:
    """The closed forms that the paper prints, or why each does not apply."""
    whole = None if problem.is_communicating else "the closed forms count every state, and some are left out"
    values: dict[str, Real | str] = {
        "K_un_printed": problem.why_not("K_un") or whole or printed_unstructured_bound(problem.setting)
    }
    if reason := problem.why_not("K_lip") or whole:
        return values | dict.fromkeys(("K_lip_printed", "S_lip", "A_lip"), reason)
    setting, lipschitz = problem.setting, problem.geometry("K_lip")
    assert lipschitz is not None
    values["K_lip_printed"] = printed_lipschitz_bound(setting, lipschitz)
    for name, size in ("S_lip", S_lip), ("A_lip", A_lip):
        values[name] = size(setting, lipschitz) if setting.suboptimal else NO_POSITIVE_GAP
    return values


def count_optimal_policies(problem: Problem) -> int | None:
    """JSON readers refuse integers of several thousand digits, so those are left out too."""
    if problem.not_ergodic and prod(problem.mdp.shape) > _MOST_POLICIES:
        return None
    if problem.not_ergodic:
        count = OptimalPolicies(problem.mdp, problem.solution).count()
    else:
        count = prod(map(len, problem.solution.optimal_actions))
    return count if count < 10**1000 else None


def _texts(values: Iterable[Fraction | Infinity]) -> list[str]:
    return ["inf" if value is INFINITY else exact_text(value) for value in values]


def ends_document(lower: Fraction, upper: Fraction) -> dict[str, str]:
    return {"lower": exact_text(lower), "upper": exact_text(upper)}
