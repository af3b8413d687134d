"""The tables of `simulate`."""

import math
import statistics
from collections.abc import Sequence

from structured_rl.api.bounds import Bounds
from structured_rl.api.sentences import about_the_class
from structured_rl.display.numbers import decimal
from structured_rl.display.report import Report, Table, Title
from structured_rl.exact.distributions import Vector
from structured_rl.simulation.regret_plot import WIDE, constant_that_applies, why_no_bound
from structured_rl.simulation.results import Simulation
from structured_rl.simulation.runs import Experiment
from structured_rl.simulation.steps import PAPER_LEARNERS
from structured_rl.spec.model import MDP
from structured_rl.witness.bound import Bound

ROWS = 16
_TRACE = 0.001
"""A search leaves a trace where a rate would be 0. This rate is one play in e¹⁰⁰⁰ steps."""
_SEARCHED_PAIRS = 40
"""Past this many pairs, a bound that needs a search would take longer than most simulations."""


def report(model: str, experiment: Experiment, simulation: Simulation, known: Bounds, is_asked_for: bool) -> Report:
    yield from (Title(f"{model}: {simulation.title()}"), "", simulation.table(), "")
    if experiment.gaps is not None:
        constant = constant_that_applies(known)
        reason = why_no_bound(known, simulation.start)
        needs_a_search = reason is None and (constant == "K_structured" or known.problem.needs_flow)
        is_slow = needs_a_search and len(experiment.mdp.pairs) > _SEARCHED_PAIRS and not is_asked_for
        bound = None if reason or is_slow else known[constant]
        if simulation.runs[0].steps > 1 and any(map(any, experiment.gaps)):
            yield from _plays_of_suboptimal_pairs(experiment.mdp, experiment.gaps, simulation, bound)
        if bound is not None:
            yield from _about_the_bound(bound, simulation)
        elif reason:
            yield f"No lower bound: {reason}."
        else:
            yield f"Note: {constant} may take long here, so it is found only with --plot or --any-size."
    yield from simulation.remarks()
    names = [learner.name for learner in experiment.learners]
    if printed := [name for name in PAPER_LEARNERS if name in names]:
        yield f"{', '.join(printed)}: the paper's Algorithm 1 as printed, faults included."
    if "del-tight" in names:
        yield "del-tight: ours. In the limit, regret / log T ≤ (1 + 2⁻⁶²)(1 + γ) K_unstructured on ergodic models."
    if "del-repaired" in names:
        yield "del-repaired: our variant, for which no theorem is claimed."


def _about_the_bound(bound: Bound, simulation: Simulation) -> Report:
    value = bound.ends(4) if bound.width > WIDE else decimal(bound.lower, 3)
    warning = f" ({bound.warning})" if bound.warning else ""
    yield f"The asymptotic lower bound on regret / log T is {bound.name}: {value}{warning}."
    if bound.name == "K_structured" and simulation.ignoring_structure:
        yield f"It assumes a structure that is not used in full by {', '.join(simulation.ignoring_structure)}."
    yield from about_the_class(bound.problem)
    if bound.problem.outside_structure:
        yield f"Note: {bound.problem.outside_structure}."
    level = bound.lower * math.log(simulation.runs[0].steps)
    if any(simulation.regret(learner).mean < level for learner in simulation.by_learner):
        yield "A finite run may lie below K log T, since the bound holds only in the limit."


def _plays_of_suboptimal_pairs(mdp: MDP, gaps: Sequence[Vector], simulation: Simulation, bound: Bound | None) -> Report:
    by_learner = simulation.by_learner
    log_T = math.log(simulation.runs[0].steps)
    header = ["state", "action", "gap"]
    title = "N / log T of each suboptimal pair"
    if bound is not None:
        header.append("η" if bound.width > WIDE else "η*")
        title += f", beside the rates {'η of the upper end' if bound.width > WIDE else 'η*'} of {bound.name}"
    rows = []
    for x, a in mdp.pairs:
        if not gaps[x][a]:
            continue
        row = [mdp.names.state(x), mdp.names.action(x, a), decimal(float(gaps[x][a]), 3)]
        if bound is not None:
            rate = bound.rate((x, a))
            row.append("≈0" if rate and (rate < _TRACE or bound.is_negligible((x, a))) else decimal(rate, 3))
        for runs in by_learner.values():
            row.append(decimal(statistics.fmean(run.counts[x][a] for run in runs) / log_T, 3))
        rows.append(row)
    return [f"{title}:", Table([*header, *by_learner], rows), ""]
