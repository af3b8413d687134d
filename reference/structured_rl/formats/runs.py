"""Simulated runs, as JSON and CSV."""

import csv
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import get_args

import msgspec

from structured_rl.exact.rationals import exact_text, rational
from structured_rl.formats.files import UnreadableFile, read_json, replacing
from structured_rl.spec.algorithm import Phase

FORMAT = 1
AS_PRINTED = "del, del-un and del-lip are the paper's Algorithm 1 as printed, faults included"
PHASES: tuple[Phase, ...] = get_args(Phase)


@dataclass(frozen=True)
class Run:
    """One learner on one seed."""

    learner: str
    seed: int
    steps: int
    regret: Fraction | None
    """Σ N(z) δ*(z). None when the model has no gaps."""
    counts: tuple[tuple[int, ...], ...]
    """N(x, a)."""
    phases: dict[str, int] | None
    """The number of steps in each phase. None for an outside learner."""
    nothing_confusing: int | None
    """For `del` under a structure: the steps that exploited because no model at all was confusing."""
    curve: tuple[tuple[int, float], ...] = field(repr=False)
    """The regret after some numbers of steps, rounded, for plots."""
    seconds: float = field(default=0.0, compare=False)
    """CPU time. Result files leave it out, so that they depend on the seed alone."""


def _run_document(run: Run) -> dict[str, object]:
    fields = {name: value for name, value in vars(run).items() if name != "seconds"}
    return fields | {"regret": None if run.regret is None else exact_text(run.regret)}


def results_document(model: str, runs: Sequence[Run], why_no_regret: str) -> dict[str, object]:
    reasons = {
        "regret": why_no_regret,
        "phases": "an outside learner has no phases",
        "nothing_confusing": "only del under a structure counts these steps",
    }
    return {
        "format": FORMAT,
        "model": model,
        "note": AS_PRINTED,
        "runs": [_run_document(run) for run in runs],
        "reasons": {key: why for key, why in reasons.items() if any(getattr(run, key) is None for run in runs)},
    }


def save_run(run: Run, path: Path) -> None:
    write_json({"format": FORMAT, "runs": [_run_document(run) | {"seconds": run.seconds}]}, path)


def read_runs(path: Path) -> list[Run]:
    """The runs in a JSON result file."""
    document = read_json(path)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UnreadableFile(f"{path} is not a file of runs in format {FORMAT}")
    try:
        return msgspec.convert(document.get("runs"), list[Run], dec_hook=lambda _, text: rational(text))
    except msgspec.ValidationError as cause:
        raise UnreadableFile(f"the runs of {path} are damaged: {cause}") from None


def write_json(document: Mapping[str, object], path: Path) -> None:
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(document, ensure_ascii=False) + "\n", encoding="utf-8")


def write_csv(runs: Sequence[Run], path: Path) -> None:
    """One row a run. The regret is rounded to a float; JSON has it exactly."""
    pairs = [f"N_{x}_{a}" for x, row in enumerate(runs[0].counts) for a in range(len(row))]
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["learner", "seed", "steps", "regret", *PHASES, "nothing_confusing", *pairs])
        for run in runs:
            # A leading quote keeps a spreadsheet from reading a label as a formula.
            label = "'" * run.learner.startswith(("=", "+", "-", "@", "\t", "\r")) + run.learner
            regret = None if run.regret is None else float(run.regret)
            phases = [run.phases and run.phases[phase] for phase in PHASES]
            plays = [n for row in run.counts for n in row]
            table.writerow([label, run.seed, run.steps, regret, *phases, run.nothing_confusing, *plays])
