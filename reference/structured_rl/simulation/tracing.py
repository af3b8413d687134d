"""The lines of a trace for one step, with the quantities behind it."""

from collections.abc import Iterator
from fractions import Fraction

from structured_rl.formats.traces import decision_fields, header_line, number, numbers, step_line
from structured_rl.simulation.base_learner import Agent
from structured_rl.simulation.del_learner import DELLearner
from structured_rl.simulation.repaired import Repaired
from structured_rl.spec.model import MDP


def trace_lines(
    label: str, seed: int, mdp: MDP, agent: Agent, t: int, x: int, a: int, reward: Fraction, y: int
) -> Iterator[str]:
    if t == 1:
        yield header_line(label, seed, agent.algorithm.gamma if isinstance(agent, DELLearner) else None, mdp)
    yield step_line(t, x, a, reward, y, _reasons(agent, x))


def _reasons(agent: Agent, x: int) -> dict[str, object]:
    if isinstance(agent, DELLearner):
        return decision_fields(agent.decision(x))
    if not isinstance(agent, Repaired):
        return {"phase": None}
    review = agent.review(x)
    fields: dict[str, object] = {"phase": agent.phase, "candidates": review.candidates}
    fields |= {"planned": review.plan.t, "reviewed": review.t}
    if review.plan.t == agent.t:
        fields |= {"gain": numbers(review.plan.gain), "bias": numbers(review.plan.bias)}
    if review.t == agent.t and review.gaps:
        coverage = {a: {"evidence": number(c.evidence), "level": number(c.level)} for a, c in review.coverage.items()}
        fields |= {"state_gaps": numbers(review.gaps), "coverage": coverage}
    return fields
