"""What is said beside the constants, in a terminal and in a notebook alike."""

from collections.abc import Iterator, Mapping

from structured_rl.display.numbers import counted, shortened
from structured_rl.display.report import Report, Table
from structured_rl.display.sentences import reward_law_note
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import Constant, Problem

MEANINGS: Mapping[Constant, str] = {
    "K_unstructured": "K_Φ with no structure",
    "K_structured": "K_Φ under the model's structure",
    "K_un": "the paper's upper bound on K_unstructured",
    "K_lip": "the paper's upper bound on K_structured",
    "K_sharp": "a sharper upper bound, by Pinsker's inequality",
    "K_kl": "the sharpest covering bound, with Kinf as weights",
}


def value(bound: Bound) -> str:
    return f"{bound} ({bound.warning})" if bound.warning else str(bound)


def left_out(problem: Problem) -> list[int]:
    if len(problem.closed_classes) > 1:
        return []
    return sorted(problem.communicating.left_out)


def reward_laws(problem: Problem) -> str:
    return reward_law_note(problem.mdp, set(left_out(problem)))


def about_the_class(problem: Problem) -> Iterator[str]:
    states = left_out(problem)
    if states:
        kept = counted(len(problem.communicating.states), "state")
        names = shortened(map(problem.mdp.names.state, states), 16)
        yield (
            f"The constants are those of the closed communicating class of {kept}, from a start in it. "
            f"It never leads to the rest, which is left out: {'state' if len(states) == 1 else 'states'} {names}."
        )


def about_the_constants(problem: Problem, bounds: Mapping[Constant, Bound | None]) -> Report:
    found = [bound for name in MEANINGS if (bound := bounds.get(name))]
    if not found:
        reason = problem.why_absent("K_unstructured")
        verb = "do not apply" if problem.why_not("K_unstructured") else "were not computed"
        yield f"The regret constants K {verb}: {reason}."
        return
    yield Table(["constant", "value", "meaning"], [[bound.name, value(bound), MEANINGS[bound.name]] for bound in found])
    yield (
        "K_Φ is a lower bound on the asymptotic slope in log T of the regret of every uniformly good learner, "
        f"for {reward_laws(problem)}."
    )
    if problem.not_ergodic:
        yield "The paper treats ergodic models only. For this one, K_Φ follows our own derivation."
    yield from about_the_class(problem)
    if any(bound.is_wide for bound in found):
        yield "An interval is proved at both ends. Its lower end is the one that bounds the regret."
    yield from _about_the_missing(problem, [name for name, bound in bounds.items() if bound is None])


def _about_the_missing(problem: Problem, missing: list[Constant]) -> Iterator[str]:
    if problem.structure is None:
        yield "The model has no structure, so K_structured and K_lip do not apply."
        missing = [name for name in missing if name not in ("K_structured", "K_lip")]
    for reason in dict.fromkeys(map(problem.why_absent, missing)):
        names = [name for name in missing if problem.why_absent(name) == reason]
        yield f"No {' or '.join(names)}: {reason}."
