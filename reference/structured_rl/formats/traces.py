"""Traces, as JSON lines. Each run is a header line and then one line a step."""

import json
from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from structured_rl.exact.enclosures import Enclosure, Extended
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import exact_text
from structured_rl.spec.algorithm import Decision
from structured_rl.spec.model import MDP

FORMAT = 1
KIND = "structured-rl trace"
_DOWN = Context(prec=18, rounding=ROUND_FLOOR)
_UP = Context(prec=18, rounding=ROUND_CEILING)


def header_line(learner: str, seed: int, gamma: Fraction | None, mdp: MDP) -> bytes:
    """Steps give actions by index, so the header lists their names if they have any."""
    header: dict[str, object] = {"format": FORMAT, "kind": KIND, "learner": learner, "seed": seed}
    header |= {"gamma": None if gamma is None else exact_text(gamma), "actions": mdp.shape}
    if mdp.names.actions is not None:
        header["action_names"] = mdp.names.actions
    return _line(header)


def step_line(t: int, x: int, a: int, reward: Fraction, y: int, reasons: Mapping[str, object]) -> bytes:
    return _line({"t": t, "state": x, "action": a, "reward": exact_text(reward), "next_state": y, **reasons})


def decision_fields(decision: Decision) -> dict[str, object]:
    restriction, setting, eta = decision.restriction, decision.setting, decision.eta
    fields: dict[str, object] = {
        "phase": decision.phase,
        "candidates": decision.candidates,
        "C": restriction.allowed,
        "gain": numbers(restriction.gain),
        "bias": numbers(restriction.bias),
        "optimal_actions": restriction.optimal_actions,
        "gaps": setting and [numbers(row) for row in setting.gaps],
        "zeta": number(decision.zeta),
        "gamma_t": number(decision.gamma_t),
        "empty": None if eta is None else decision.feasible is None,
        "eta": eta and restriction.model.table(lambda z: number(eta[z])),
    }
    if decision.undecided:
        fields["undecided"] = decision.undecided
    return fields


def numbers(values: Iterable[Extended]) -> list[object]:
    return [number(value) for value in values]


def number(value: Extended) -> object:
    """A rational as a string, ∞ as "inf", and an irrational as two decimals around it."""
    if isinstance(value, Enclosure):
        lower = _DOWN.divide(*value.lower.as_integer_ratio())
        upper = _UP.divide(*value.upper.as_integer_ratio())
        return {"lower": str(lower), "upper": str(upper)}
    return "inf" if value is INFINITY else exact_text(value)


def _line(fields: Mapping[str, object]) -> bytes:
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"
