"""Which clause of Algorithm 1 another DEL most likely gets wrong: the one at whose boundaries it fails most often."""

from collections.abc import Iterator, Sequence

from structured_rl_check.conformance.adapters.contract import Variant
from structured_rl_check.conformance.cases.stored import CLAUSES
from structured_rl_check.conformance.diagnosis.mistakes import Trait
from structured_rl_check.conformance.diagnosis.models import is_periodic
from structured_rl_check.conformance.inputs.history_input import HistoryInput
from structured_rl_check.conformance.inputs.model_input import ModelInput
from structured_rl_check.conformance.operations.del_steps import allowed_actions, restricted_model
from structured_rl_check.conformance.results import Judgement

_RUNNER_UP = 0.8
_COINCIDENCE = 0.01


def other_feasible_set(judgements: Sequence[Judgement], variant: Variant) -> str | None:
    """A right DEL fails if it declares the wrong F. Only these two take the same arguments."""
    if variant == "del-lip":
        return None
    other: Variant = "del-un" if variant == "del" else "del"
    for judgement in judgements:
        history = judgement.case.input
        assert isinstance(history, HistoryInput)
        if judgement.received not in allowed_actions(history.decision(other)):
            return None
    name = "F_un" if other == "del-un" else "F_Φ"
    return f'these are the actions of DEL with {name}; if you mean that set, declare del_variant = "{other}"'


def likely_clause(failures: Sequence[Judgement], passes: Sequence[Judgement], variant: Variant) -> str | None:
    """Then what all the failures share, if chance would seldom have it so."""
    shares = {}
    for clause in CLAUSES.values():
        failed = sum(each.case.purpose == clause for each in failures)
        passed = sum(each.case.purpose == clause for each in passes)
        if failed and passed:
            shares[clause] = failed / (failed + passed)
    if not shares:
        return None
    first, *others = sorted(shares, key=shares.__getitem__, reverse=True)
    lines = [first]
    if others and shares[others[0]] > _RUNNER_UP * shares[first]:
        lines.append(f"or else: {others[0]}")
    alike = [each.case.input for each in (*failures, *passes) if each.case.purpose == first]
    for text, has in _traits(variant):
        if all(has(each.case.input) for each in failures):
            share = sum(map(has, alike)) / len(alike)
            if share ** len(failures) < _COINCIDENCE:
                lines.append(f"in every failing case, {text}")
                break
    return "\n".join(lines)


def _traits(variant: Variant) -> Iterator[tuple[str, Trait]]:
    """The most telling first."""

    def has_tie(history: HistoryInput) -> bool:
        return max(map(len, history.decision(variant).restriction.optimal_actions)) > 1

    def has_empty_F(history: HistoryInput) -> bool:
        decision = history.decision(variant)
        return decision.phase == "explore" and decision.feasible is None

    def fewest_plays(history: HistoryInput) -> int:
        return min(map(min, history.counts.plays))

    yield "φ′ is periodic", lambda h: is_periodic(ModelInput(restricted_model(h.decision(variant))))
    yield "a pair is unplayed, which gives it p = 1/S and r = 0", lambda h: fewest_plays(h) == 0
    yield "a pair was played at most once", lambda h: fewest_plays(h) <= 1
    yield "optimal actions tie, and O holds all of them", has_tie
    yield "F is empty", has_empty_F
    yield "γ is not 1", lambda h: h.gamma != 1
    if variant == "del-lip":
        yield "an exponent α or α′ is not 1", lambda h: (h.lipschitz.alpha, h.lipschitz.alpha_prime) != (1, 1)
        yield "a position has several coordinates, and d is Euclidean", _has_plane
    yield "t is below 200, where it matters that t counts the current step", lambda h: h.t < 200
    yield "there are several states, so look at h, H, and whose counts are used", lambda h: len(h.pairs) > 1


def _has_plane(history: HistoryInput) -> bool:
    structure = history.lipschitz
    return structure is not None and len(structure.states.points[0]) + len(structure.actions.points[0]) > 2
