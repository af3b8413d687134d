"""Section 5: the action that Algorithm 1 plays, after a given history and at each step of a learner's run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

import msgspec

from structured_rl.exact.enclosures import Real
from structured_rl.exact.infinity import INFINITY
from structured_rl.reading.names import Names
from structured_rl.spec.algorithm import DEL, Decision, step
from structured_rl.spec.conformity import conforms
from structured_rl.spec.estimates import Counts
from structured_rl.spec.model import MDP
from structured_rl_check.conformance.adapters.contract import Declaration, NotJudged
from structured_rl_check.conformance.auditing import allowed_actions, departures, has_empty_C, paper_decides
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput, RunInput
from structured_rl_check.conformance.logs import Header, Log, LoggedStep
from structured_rl_check.conformance.operations.conditioning import BEYOND_DOUBLES
from structured_rl_check.conformance.operations.judging import (
    Malformed,
    Terms,
    Wrong,
    operation,
    read_action,
    read_number,
)

BRANCHES = (
    "Monotonize",
    "Estimate",
    "Exploit",
    "Explore with F empty, an optimal action",
    "Explore with F empty, another action",
    "Explore by the rates η, an optimal action",
    "Explore by the rates η, a suboptimal action",
    "The paper is silent: any action",
)


class _Runs(msgspec.Struct):
    gamma: object
    runs: tuple[list[tuple[object, object, object]], list[tuple[object, object, object]]]


def branch_of(decision: Decision) -> str:
    if not paper_decides(decision):
        return BRANCHES[-1]
    if decision.phase != "explore":
        return decision.phase.title()
    is_suboptimal = decision.action not in decision.restriction.optimal_actions[decision.state]
    return BRANCHES[3 + 2 * (decision.feasible is not None) + is_suboptimal]


def restricted_model(decision: Decision) -> MDP:
    """φ′_t."""
    return decision.restriction.model.restricted(decision.restriction.allowed)


def could_occur(history: HistoryInput, declared: Declaration) -> bool:
    fits = (history.lipschitz is not None) == (declared.del_variant == "del-lip")
    return fits and not has_empty_C(history.counts, history.state)


def nearby_decisions(algorithm: DEL, counts: Counts, decision: Decision, margin: Fraction) -> Iterator[Decision]:
    """The step with γ_t larger by the factor 1 + margin and ζ_t by margin / 10, and with both as much smaller."""
    for shift in margin, -margin:
        gamma = max((1 + algorithm.gamma) * (1 + shift) - 1, algorithm.gamma / 2)
        nearby = replace(algorithm, gamma=gamma, zeta=partial(_shifted, decision.zeta, shift / 10))
        yield step(nearby, counts, decision.state, decision.t)


def _shifted(zeta: Real, shift: Fraction, t: int) -> Real:
    return max(zeta + shift, zeta / 2)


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


def _require_allowed(algorithm: DEL, counts: Counts, decision: Decision, a: int, terms: Terms, where: str = "") -> None:
    if conforms(decision, a) is not False or not paper_decides(decision) or has_empty_C(counts, decision.state):
        return
    margin = 1000 * terms.tolerance
    if not terms.exact and has_delicate_tie(decision, margin):
        raise NotJudged(BEYOND_DOUBLES)
    if any(conforms(nearby, a) is not False for nearby in nearby_decisions(algorithm, counts, decision, margin)):
        raise NotJudged("the action is right for a γ_t and a ζ_t within the tolerance")
    phase = branch_of(decision).partition(",")[0]
    message = f"{where}at t = {decision.t} the phase is {phase}, which allows {allowed_actions(decision)} and not {a}"
    raise Wrong(message, working=partial(_working, counts, decision))


@operation(
    HistoryInput,
    ("counts", "earned", "state", "gamma", "structure"),
    lambda history, declared: history.decision(declared.del_variant).action,
    could_occur,
)
def judge_del_action(history: HistoryInput, answer: object, terms: Terms) -> None:
    """Any action that Algorithm 1 may play, given N(x, a, y) and each pair's total of rewards, which are 0 or 1."""
    variant = terms.declared.del_variant
    a = read_action(answer, len(history.pairs[history.state]), "the action")
    _require_allowed(history.algorithm(variant), history.counts, history.decision(variant), a, terms)


def _can_run(case: RunInput, declared: Declaration) -> bool:
    return case.model.is_bernoulli and (case.model.lipschitz is not None or declared.del_variant != "del-lip")


@operation(
    RunInput,
    ("transitions", "rewards", "gamma", "structure", "steps"),
    lambda case, declared: "two runs of Algorithm 1",
    _can_run,
)
def judge_del_run(case: RunInput, answer: object, terms: Terms) -> None:
    """A dict of `gamma` and two `runs` with a reset between them, each a list of [state, action, reward]."""
    # The second run is judged from no counts too, so whatever `reset` keeps shows as a forbidden step.
    gamma, logs = _read_runs(answer, case)
    for log, where in zip(logs, ("", "the first run conforms, but after reset, ")):
        for each in departures(log, terms.declared.del_variant, case.model.lipschitz, gamma):
            with suppress(NotJudged):
                _require_allowed(each.algorithm, each.counts, each.decision, each.step.action, terms, where)


def _read_runs(answer: object, case: RunInput) -> tuple[Fraction, list[Log]]:
    shape = case.model.mdp.shape
    try:
        received = msgspec.convert(answer, _Runs)
    except msgspec.ValidationError as cause:
        raise Malformed(f"the answer is not γ and two runs: {cause}") from None
    if (gamma := read_number(received.gamma, "γ")) <= 0 or any(len(run) != case.steps for run in received.runs):
        raise Malformed(f"γ must be positive, and each run must have {case.steps} steps")

    def logged(x: object, a: object, reward: object) -> LoggedStep:
        state = read_action(x, len(shape), "a state")
        earned = Fraction(read_action(reward, 2, "a reward"))
        return LoggedStep(0, state, read_action(a, shape[state], "an action"), earned)

    return gamma, [Log([logged(*each) for each in run], shape, Names(), Header(), False) for run in received.runs]


def _working(counts: Counts, decision: Decision) -> dict[str, object]:
    restriction = decision.restriction
    shown: dict[str, object] = {"X_t": decision.state, "N_t": counts.plays, "r_t": restriction.model.mean_rewards}
    shown |= {"C_t": restriction.allowed, "O": restriction.optimal_actions}
    if decision.setting and decision.phase in ("exploit", "explore"):
        shown |= {"h": restriction.bias, "H": decision.setting.span}
        shown |= {"ζ_t": decision.zeta, "δ_t": decision.setting.gaps, "γ_t": decision.gamma_t}
    if decision.eta:
        shown["η_t"] = restriction.model.table(lambda z: (decision.eta or {}).get(z, INFINITY))
    return shown


OPERATIONS = (judge_del_action, judge_del_run)
