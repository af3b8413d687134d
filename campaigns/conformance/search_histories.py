"""Makes the stored cases of `del_action` again: python -m campaigns.conformance.search_histories [VARIANT ...]

A slide changes one number of a history. Where that changes the action, bisection finds the two neighbours between which
it does. The DEL in floats proposes them, for speed, and the specification's two decisions tell which clause separates
them. The search keeps as many different kinds of boundary as it can. Last, it adds histories for any bug of
wrong_dels.py that only a few catch.
"""

import json
import math
import sys
import warnings
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import chain, islice, zip_longest
from random import Random

from campaigns.conformance.random_histories import (
    crowded_history,
    early_bandit,
    far_history,
    made_up_history,
    pair_counts,
    random_pair,
    run,
    sparse_history,
    steep_structure,
    sticky_history,
    with_unusual_pair,
    with_zeros,
)
from examples.adapters import numpy_del
from structured_rl.spec.conformity import conforms
from structured_rl.spec.connectivity import is_communicating, is_ergodic
from structured_rl.spec.optimality import solve
from structured_rl.spec.policies import evaluate
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.adapters.contract import Declaration, NoAnswer
from structured_rl_check.conformance.adapters.in_process import InProcess
from structured_rl_check.conformance.auditing import allowed_actions, paper_decides
from structured_rl_check.conformance.cases.case_files import written
from structured_rl_check.conformance.cases.stored import CLAUSES, stored_file
from structured_rl_check.conformance.inputs.del_inputs import PairCounts
from structured_rl_check.conformance.operations import del_steps
from structured_rl_check.conformance.operations.conditioning import mixing_time
from structured_rl_check.conformance.operations.del_steps import branch_of
from tests.helpers import wrong_dels

STARTS, SLIDES = 6000, 3
ENOUGH_OF_A_KIND = 4
BOUNDARIES = dict.fromkeys(CLAUSES, 40) | {"zeta": 110, "rates": 70, "exploit": 60, "optimal": 30, "monotonize": 30}
RUNS, RUN_LENGTH, FIRST_STEPS, LATER_STEPS = 12, 400, 12, 80
RARE_BOUNDARIES = 20
SPARSE_RUNS, NOT_ERGODIC = 150, 240
LEAST_CATCHES, FRESH = 5, 4000
MARGIN = Fraction(1, 1000)
"""Twice what the judge excuses by default, so that no right answer hangs on a rounding error."""
SLOWEST_MIXING = 25
FAR_STARTS, FAR_MIXING, GROWTH = 3000, 100, 1.004
FAR_BOUNDARIES = {"restriction": 8, "zeta": 16, "rates": 32, "exploit": 16}


def is_decided(history, variant):
    could_occur = del_steps.could_occur(history, Declaration((), del_variant=variant))
    return could_occur and paper_decides(history.decision(variant))


def is_fair(history, variant, slowest=SLOWEST_MIXING):
    decision = history.decision(variant)
    if not is_decided(history, variant) or del_steps.has_delicate_tie(decision, 10 * MARGIN):
        return False
    restricted = del_steps.restricted_model(decision)
    if mixing_time(restricted, solve(restricted).policy) > slowest:
        return False
    if decision.phase in ("monotonize", "estimate"):
        return True
    allowed = allowed_actions(decision)
    nearby = del_steps.nearby_decisions(history.algorithm(variant), history.counts, decision, MARGIN)
    return all(allowed_actions(near) == allowed for near in nearby)


def random_slide(random, history):
    """What changes, the history as a function of a whole number, its present value, and a far one."""
    z = random_pair(random, history)
    pair = history.pairs[z[0]][z[1]]
    kind = random.choice(["plays"] * 4 + ["earned"] * 2 + ["gamma", "arrivals"] + ["L"] * bool(history.lipschitz))
    factor = random.choice([1 / 30, 1 / 3, 3, 30])
    if kind == "gamma":
        start = int(history.gamma * 256)
        far = min(1 + int(start * factor), 4096)
        return kind, lambda n: replace(history, gamma=Fraction(n, 256)), start, far
    if kind == "L":
        x, a = history.lipschitz.states, history.lipschitz.actions
        moves_states = random.random() < 0.5

        def with_constant(n):
            constants = (Fraction(n, 512), a.constant) if moves_states else (x.constant, Fraction(n, 512))
            return replace(history, lipschitz=Lipschitz(x.points, a.points, *constants, x.exponent, a.exponent))

        start = int((x if moves_states else a).constant * 512)
        return kind, with_constant, start, min(1 + int(start * factor), 1024)
    kind += " here" if z[0] == history.state else " elsewhere"
    if kind.startswith("earned") or not pair.plays:
        far = random.choice([0, pair.plays])
        return kind, lambda n: history.changed(z, PairCounts(pair.arrivals, n)), pair.earned, far
    if kind.startswith("arrivals"):
        y, other = random.randrange(len(pair.arrivals)), random.randrange(len(pair.arrivals))

        def with_moved(n):
            arrivals = tuple(count + n * ((i == other) - (i == y)) for i, count in enumerate(pair.arrivals))
            return history.changed(z, PairCounts(arrivals, pair.earned))

        return kind, with_moved, 0, pair.arrivals[y]
    mean = pair.earned / pair.plays
    far = min(int(pair.plays * factor), 200_000)
    kind += " of the most played" * (pair.plays == max(each.plays for each in history.pairs[z[0]]))
    return kind, lambda n: history.changed(z, pair_counts(n, pair.arrivals, mean)), pair.plays, far


def proposed_action(history, variant, module=numpy_del):
    """None where the DEL in floats fails."""
    arguments = written(history.fields(), exact=False).values()
    try:
        return InProcess(module).call("del_action", [*arguments, variant], seconds=0)
    except NoAnswer:
        return None


def neighbours(slide, near, far, action, variant):
    """Two consecutive numbers from `near` to `far`, of which only the first gives the action. None if all may."""
    if proposed_action(slide(far), variant) in (action, None):
        return None
    while abs(far - near) > 1:
        middle = (near + far) // 2
        if proposed_action(slide(middle), variant) == action:
            near = middle
        else:
            far = middle
    return near, far


def first_fair(slide, start, end, variant, slowest=SLOWEST_MIXING):
    """At `start`, or up to two numbers further toward `end`."""
    step = 1 if end >= start else -1
    histories = map(slide, range(start, end + step, step)[:3])
    return next((history for history in histories if is_fair(history, variant, slowest)), None)


def clause_between(first, second):
    """The earliest thing in which two decisions differ."""
    phases = first.phase, second.phase
    if first.restriction.optimal_actions != second.restriction.optimal_actions:
        return "restriction" if first.restriction.allowed != second.restriction.allowed else "optimal"
    for phase in "monotonize", "estimate":
        if phase in phases:
            return phase if phases[0] != phases[1] else "least-played"
    if zero_gaps(first) != zero_gaps(second):
        return "zeta"
    if phases[0] != phases[1]:
        return "exploit"
    return "rates" if first.candidates != second.candidates else "least-played"


def zero_gaps(decision):
    return [z for z in decision.setting.suboptimal if decision.setting.gap(z) == 0]


def kind_of(first, second):
    """Boundaries that differ in these traits are likely to catch different bugs."""
    phi, x = first.restriction.model, first.state
    newly_zero = set(zero_gaps(first)) ^ set(zero_gaps(second))
    return (
        *sorted(map(branch_of, (first, second))),
        sum(first.t > limit for limit in (70, 2000)),
        len(phi.states) > 1,
        max(len(each.restriction.optimal_actions[x]) for each in (first, second)) > 1,
        # Where the estimates stay as they are, t alone has moved. Early on, one step moves ζ_t and γ_t visibly.
        phi == second.restriction.model and 1 + min(first.t, 120) // 8,
        any(y != x for y, _ in newly_zero),
    )


def search_boundaries(random, variant):
    """By clause and by kind. Half of the slides start near a boundary already found, which favours the rare kinds."""
    found = {clause: defaultdict(list) for clause in CLAUSES}
    for _ in range(STARTS):
        kinds = found[random.choice([*CLAUSES, "zeta", "exploit"])]
        if (known := [sides for kind in kinds.values() for sides in kind[:1]]) and random.random() < 0.5:
            history = random.choice(random.choice(known))
            history = with_unusual_pair(random, history) if random.random() < 0.5 else history
        elif random.random() < 0.12:
            history = early_bandit(random, variant)
        else:
            history = made_up_history(random, variant)
        if (action := proposed_action(history, variant)) is not None:
            for _ in range(SLIDES):
                try_slide(random, history, action, variant, found)
    return found


def try_slide(random, history, action, variant, found):
    moved, slide, near, far = random_slide(random, history)
    if not (ends := neighbours(slide, near, far, action, variant)):
        return
    slide = cache(slide)
    if not all(is_decided(slide(end), variant) for end in ends):
        return
    first, second = (slide(end).decision(variant) for end in ends)
    fewest_plays = min(2, *map(min, history.counts.plays))
    kind = found[clause_between(first, second)][moved, fewest_plays, *kind_of(first, second)]
    if len(kind) < ENOUGH_OF_A_KIND:
        sides = first_fair(slide, ends[0], near, variant), first_fair(slide, ends[1], far, variant)
        if all(sides) and len({tuple(allowed_actions(side.decision(variant))) for side in sides}) == 2:
            kind.append([replace(side) for side in sides])  # Without their decisions, which fill the memory.


def in_turn(random, groups):
    """One of each group, then another of each, and so on."""
    groups = random.sample(list(groups), len(groups))
    return (item for turn in zip_longest(*groups) for item in turn if item is not None)


def steps_of_runs(random, variant):
    """The first steps of each run, and later ones at which a state changes its branch, with the visit before."""

    def act(history):
        return random.choice(allowed_actions(history.decision(variant)))

    first, later = {}, defaultdict(list)
    for number in range(RUNS):
        last_visit = {}
        for history in run(random, variant, RUN_LENGTH, act):
            before = last_visit.get(history.state, history)
            last_visit[history.state] = history
            branches = tuple(branch_of(each.decision(variant)) for each in (before, history))
            if history.t <= FIRST_STEPS:
                first[f"{number}-t{history.t}"] = history
            elif branches[0] != branches[1]:
                later[branches, len(history.pairs) > 1].append({f"{number}-t{h.t}": h for h in (before, history)})
    changes = in_turn(random, [random.sample(group, len(group)) for group in later.values()])
    steps = first | {
        label: history for change in islice(changes, LATER_STEPS // 2) for label, history in change.items()
    }
    return {label: history for label, history in steps.items() if is_fair(history, variant)}


def not_ergodic(variant):
    """Steps of runs on sparse models, and made-up late histories, with as many kinds of φ′ and of step as were met."""
    random, kinds = Random(f"not ergodic {variant}"), defaultdict(list)

    def act(history):
        return random.choice(allowed_actions(history.decision(variant)))

    runs = (run(random, variant, random.choice([30, 30, 120]), act, sparse=True) for _ in range(SPARSE_RUNS))
    late = (with_zeros(random, made_up_history(random, variant)) for _ in range(10 * SPARSE_RUNS))
    for history in chain(*runs, late):
        decision = history.decision(variant)
        restricted = del_steps.restricted_model(decision)
        if is_ergodic(restricted) or not del_steps.could_occur(history, Declaration((), del_variant=variant)):
            continue
        if not paper_decides(decision) or is_fair(history, variant):
            first_is_multichain = len(evaluate(restricted, (0,) * len(history.pairs)).chain.recurrent_classes) > 1
            shape = is_communicating(restricted), first_is_multichain, decision.restriction.gain.is_constant
            kinds[branch_of(decision), *shape, history.t > 20, len(history.pairs) > 2].append(replace(history))
    shuffled = [random.sample(kind, len(kind)) for kind in kinds.values()]
    chosen = islice(dict.fromkeys(in_turn(random, shuffled)), NOT_ERGODIC)
    return {("not-ergodic", str(number)): history for number, history in enumerate(chosen)}


def line(family, label, history):
    counts, earned, state, gamma, structure = written(history.fields(), exact=False).values()
    structure = structure and [value for key, value in structure.items() if key != "kind"]
    return json.dumps([family, label, counts, earned, state, gamma, structure], separators=(",", ":")) + "\n"


def change_of_basis(random, variant):
    """A boundary at which P(δ_t, F_lip) turns to other pairs, or None. Only these depend on its costs."""
    history = crowded_history(random)
    if (action := proposed_action(history, variant)) is None:
        return None
    z, pair = (history.state, action), history.pairs[history.state][action]
    if pair.plays > 1000:  # The optimal action.
        return None

    def slide(earned):
        return history.changed(z, PairCounts(pair.arrivals, earned))

    if not (ends := neighbours(slide, pair.earned, 0, action, variant)):
        return None
    sides = list(map(slide, ends))
    beyond = sides[1].decision(variant)
    is_dropped = beyond.feasible and beyond.eta and beyond.eta[z] == 0
    return sides if is_dropped and all(is_fair(side, variant) for side in sides) else None


def off_the_support(random, variant):
    """A boundary in γ that hangs on the Kinf of a row with a zero, or None."""
    history = sparse_history(random)

    def slide(n):
        return replace(history, gamma=Fraction(n, 256))

    if not (ends := neighbours(slide, 1, 4096, proposed_action(history, variant), variant)):
        return None
    sides = first_fair(slide, ends[0], 1, variant), first_fair(slide, ends[1], 4096, variant)
    return sides if all(sides) else None


RARE_RATES = {"del": off_the_support, "del-tight": off_the_support, "del-lip": change_of_basis}


def far_slide(random, history):
    """As `random_slide`, in steps that grow with the counts, so that both sides of a boundary keep their margin."""
    z = random_pair(random, history)
    pair = history.pairs[z[0]][z[1]]
    mean = pair.earned / max(pair.plays, 1)
    if pair.plays > 2000 and random.random() < 0.3:
        start = round(2000 * mean)
        far = random.choice([0, 2000])
        return lambda n: history.changed(z, PairCounts(pair.arrivals, pair.plays * n // 2000)), start, far
    row = pair.arrivals if pair.plays else [1] * len(pair.arrivals)
    start = round(math.log(pair.plays + 1, GROWTH))
    far = round(math.log(random.choice([30, 10**7]), GROWTH))
    return lambda n: history.changed(z, pair_counts(round(GROWTH**n), row, mean)), start, far


def far_boundaries(variant):
    """Boundaries at the far ends of each quantity's range, by family and label."""
    random, found = Random(f"far {variant}"), defaultdict(list)
    for _ in range(FAR_STARTS):
        history = far_history(random) if variant != "del-lip" or random.random() < 0.6 else crowded_history(random)
        if variant == "del-lip":
            history = replace(history, lipschitz=steep_structure(random, len(history.pairs), len(history.pairs[0])))
        slide, near, far = far_slide(random, history)
        action = proposed_action(slide(near), variant)
        if action is None or not (ends := neighbours(slide, near, far, action, variant)):
            continue
        sides = [first_fair(slide, *way, variant, FAR_MIXING) for way in zip(ends, (near, far))]
        if all(sides):
            first, second = (side.decision(variant) for side in sides)
            if allowed_actions(first) != allowed_actions(second):
                found[clause_between(first, second)].append([replace(side) for side in sides])
    return {
        (clause, f"far-{number}{letter}"): side
        for clause, count in FAR_BOUNDARIES.items()
        for number, sides in enumerate(found[clause][:count])
        for letter, side in zip("ab", sides)
    }


def top_up(histories, spare, variant):
    """Clauses and spare histories, until each planted bug is caught several times or no spare one is left."""

    @cache
    def is_forbidden(history, action):
        return action is None or conforms(history.decision(variant), int(action)) is False

    def catches(history, bug):
        action = proposed_action(history, variant, bug)
        return action != right_action(history) and is_forbidden(history, action)

    right_action = cache(lambda history: proposed_action(history, variant))
    wanted = {}
    for clause, old, new, variants in wrong_dels.BUGS:
        if variant in variants:
            bug = wrong_dels.mutant(old, new)
            caught = list(islice((each for each in histories if catches(each, bug)), LEAST_CATCHES))
            wanted[clause, new, bug] = LEAST_CATCHES - len(caught)
    for history in spare:
        if not (wanted := {key: count for key, count in wanted.items() if count}):
            break
        if right_action(history) is None:
            continue
        for clause, new, bug in wanted:
            if catches(history, bug) and is_fair(history, variant):
                wanted[clause, new, bug] -= 1
                yield clause, history
                break
    for (_, new, _), count in wanted.items():
        print(f"{variant}: only {LEAST_CATCHES - count} cases catch {new}")


def fresh_histories(random, variant):
    for _ in range(FRESH):
        kind = random.random()
        if kind < 0.1:
            yield sticky_history(random, variant)
        elif kind < 0.3 and variant == "del-lip":
            yield crowded_history(random)
        else:
            yield made_up_history(random, variant)


def main(variant):
    random = Random(variant)
    cases = {("run", label): history for label, history in steps_of_runs(random, variant).items()}
    spare = []
    for clause, kinds in search_boundaries(random, variant).items():
        boundaries = list(dict.fromkeys(map(tuple, in_turn(random, kinds.values()))))
        chosen = boundaries[: BOUNDARIES[clause]]
        spare += chain.from_iterable(boundaries[BOUNDARIES[clause] :])
        if clause == "rates" and variant in RARE_RATES:
            tries = (RARE_RATES[variant](random, variant) for _ in range(FRESH))
            chosen += islice(filter(None, tries), RARE_BOUNDARIES)
        for number, sides in enumerate(chosen):
            cases |= {(clause, f"{number}{letter}"): side for letter, side in zip("ab", sides)}
    shuffled = random.sample(list(cases.values()), len(cases))
    added = top_up(shuffled, chain(spare, fresh_histories(random, variant)), variant)
    for number, (clause, history) in enumerate(added):
        cases[clause, f"{number}c"] = history
    cases |= far_boundaries(variant) | not_ergodic(variant)
    lines = (line(family, label, history) for (family, label), history in cases.items())
    stored_file(variant).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name in sys.argv[1:] or ["del", "del-un", "del-lip", "del-tight"]:
        main(name)
