"""The stored cases of `del_action`: pairs of histories on either side of each clause, and steps of real runs.

The files hold inputs only, so each answer is that of the specification as it stands.
`python -m campaigns.conformance.search_histories` makes them again.
"""

import json
from fractions import Fraction
from functools import cache
from pathlib import Path

from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.adapters.contract import Variant
from structured_rl_check.conformance.inputs.del_inputs import HistoryInput, PairCounts
from structured_rl_check.conformance.inputs.simplifying import Case

CLAUSES = {
    "restriction": "C_t(y) = {a : N(y, a) ≥ log² N(y)}, where N(X_t) counts the current visit",
    "monotonize": "Monotonize if every a in O(x) has N(x, a) < log² N(x) + 1, where N(x) counts the current visit",
    "estimate": "Estimate if some N(x, a) < log N(x) / (1 + log log N(x))",
    "optimal": "the estimates φ_t, and the g, h and O of φ_t restricted to C_t",
    "least-played": "each phase plays the least-played of its actions",
    "zeta": "δ_t is 0 up to ζ_t = 1 / (1 + log log t); there η = ∞, and off O that makes F empty, so η = 0 elsewhere",
    "rates": "Explore's N(x, a) ≤ η(x, a) γ_t: γ_t = (1 + γ)(1 + log t), the weights of F, or the costs δ_t of η",
    "exploit": "Exploit if N / γ_t is in F: that test, γ_t = (1 + γ)(1 + log t), or the weights of F",
}

RUN = "a step of a real run"
NOT_ERGODIC = "a φ′ with transient states or several classes, which runs meet from t = 6 on"
_PURPOSES = CLAUSES | {"run": RUN, "not-ergodic": NOT_ERGODIC}


def stored_file(variant: Variant) -> Path:
    return Path(__file__).with_name("stored_histories") / f"{variant}.jsonl"


@cache
def stored_histories(variant: Variant) -> tuple[Case, ...]:
    lines = stored_file(variant).read_text(encoding="utf-8").splitlines()
    return tuple(_case(variant, line) for line in lines)


def _case(variant: Variant, line: str) -> Case:
    family, label, counts, earned, state, gamma, structure = json.loads(line, parse_float=Fraction)
    pairs = tuple(tuple(map(PairCounts, map(tuple, arrivals), wins)) for arrivals, wins in zip(counts, earned))
    history = HistoryInput(pairs, state, Fraction(gamma), structure and Lipschitz(*structure))
    return Case(f"{variant}-{family}-{label}", _PURPOSES[family], history)
