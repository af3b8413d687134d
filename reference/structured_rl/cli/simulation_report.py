"""The tables of `simulate`."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from structured_rl.api import bounds
from structured_rl.cli.shell import console, progress, table
from structured_rl.formats.runs import PHASES, Run
from structured_rl.simulation.jobs import NO_GAPS, Job
from structured_rl.simulation.runs import Simulation
from structured_rl.simulation.steps import PRINTED
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure
from structured_rl.witness.bound import Bound
from structured_rl.witness.constants import CONSTANTS, Constant

_ROWS = 16
_STRUCTURED_PAIRS = 40
"""Past this many pairs, finding K_structured would take longer than most simulations."""


@dataclass(frozen=True)
class Constants:
    found: Mapping[Constant, Bound]
    note: str | None


def constants(mdp: MDP, structure: Structure | None) -> Constants:
    with progress() as report:
        every = bounds(mdp, structure, width="1e-6", structured_width="1e-4", progress=report)
        note = every.problem.why_not("K_unstructured") or every.problem.outside_structure
        names = CONSTANTS[:4]
        if structure is not None and not note and len(mdp.pairs) > _STRUCTURED_PAIRS:
            names, note = CONSTANTS[:3], f"past {_STRUCTURED_PAIRS} pairs, K_structured is left to `analyze`"
        return Constants({name: bound for name in names if (bound := every[name]) is not None}, note)


def show(model: str, jobs: Sequence[Job], simulation: Simulation, known: Constants, everything: bool) -> None:
    out, job, groups = console(), jobs[0], simulation.by_learner
    seeds = [run.seed for run in groups[job.who.label]]
    out.print(
        f"{model}: {job.steps:,} steps, " + (f"seeds {seeds[0]} to {seeds[-1]}" if seeds[1:] else f"seed {seeds[0]}")
    )
    out.print()
    rows = [[label, *_regret(simulation, label), *_shares(runs)] for label, runs in groups.items()]
    out.print(table(["learner", "regret", "std", "worst", *PHASES], rows))
    out.print()
    if job.gaps is None:
        out.print(f"No regret: {NO_GAPS}.")
    elif job.steps > 1 and any(map(any, job.gaps)):
        name: Constant = "K_structured" if "K_structured" in known.found else "K_unstructured"
        rates = known.found[name].rates if name in known.found else None
        out.print("N / log T of each suboptimal pair" + (f", beside the rates η* of {name}:" if rates else ":"))
        rows = [
            [
                job.mdp.names.state(x),
                job.mdp.names.action(x, a),
                _figure(float(job.gaps[x][a])),
                _figure(float(rates[x][a])) if rates else "",
                *(_figure(_mean_plays(runs, x, a) / math.log(job.steps)) for runs in groups.values()),
            ]
            for x, a in job.mdp.pairs
            if job.gaps[x][a]
        ]
        out.print(
            table(["state", "action", "gap", "η*" if rates else "", *groups], rows, None if everything else _ROWS)
        )
        out.print()
        if known.note:
            out.print(f"Note: {known.note}.")
    for label, runs in groups.items():
        if vacuous := sum(run.nothing_confusing or 0 for run in runs):
            share = vacuous / (job.steps * len(runs))
            out.print(f"{label} exploited on {share:.1%} of its steps because no model of the structure was confusing.")
    if printed := list(dict.fromkeys(str(job.who.source) for job in jobs if job.who.source in PRINTED)):
        out.print(f"{', '.join(printed)}: the paper's Algorithm 1 as printed, faults included.")
    if any(job.who.source == "del-repaired" for job in jobs):
        out.print("del-repaired: our variant, for which no theorem is claimed.")


def _regret(simulation: Simulation, label: str) -> list[str]:
    if simulation.runs[0].regret is None:
        return [""] * 3
    regret = simulation.regret(label)
    return ["" if value is None else f"{float(value):,.1f}" for value in (regret.mean, regret.deviation, regret.worst)]


def _shares(runs: Sequence[Run]) -> list[str]:
    phases = [run.phases for run in runs if run.phases]
    return [f"{statistics.mean(of[name] for of in phases) / runs[0].steps:.2%}" if phases else "" for name in PHASES]


def _mean_plays(runs: Sequence[Run], x: int, a: int) -> float:
    return statistics.fmean(run.counts[x][a] for run in runs)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
