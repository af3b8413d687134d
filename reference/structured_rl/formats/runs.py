"""Simulated runs, as JSON and CSV."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import get_args

import msgspec

from structured_rl.exact.rationals import exact_text, rational
from structured_rl.formats.files import UnreadableFile, read_json, write_file
from structured_rl.formats.sheets import Cell, write_sheet
from structured_rl.reading.names import Names
from structured_rl.spec.algorithm import Phase
from structured_rl.spec.model import MDP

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
    undecided: int | None = None
    """For `del` under a structure: the Explore steps at which a membership test or a search was undecided."""
    replay_digest: str = field(default="", compare=False, repr=False)
    """A digest of the actions, which a replay must reproduce before kept runs are reused."""


def run_document(run: Run) -> dict[str, object]:
    document = asdict(run)
    document["regret"] = None if run.regret is None else exact_text(run.regret)
    return document


def results_document(model: str, mdp: MDP, runs: Sequence[Run], why_no_regret: str) -> dict[str, object]:
    documents = [run_document(run) for run in runs]
    for document in documents:
        del document["seconds"], document["replay_digest"]
    reasons = {
        "regret": why_no_regret,
        "phases": "an outside learner has no phases",
        "nothing_confusing": "only del under a structure counts these steps",
        "undecided": "only del under a structure counts these steps",
    }
    return {
        "format": FORMAT,
        "model": model,
        "states": [mdp.names.state(x) for x in mdp.states],
        "actions": mdp.table(lambda z: mdp.names.action(*z)),
        "note": AS_PRINTED,
        "runs": documents,
        "reasons": {key: why for key, why in reasons.items() if any(getattr(run, key) is None for run in runs)},
    }


def read_runs(path: str | os.PathLike[str]) -> list[Run]:
    """The runs in a JSON result file."""
    document = read_json(Path(path))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise UnreadableFile(f"{path} is not a file of runs in format {FORMAT}")
    try:
        return msgspec.convert(document.get("runs"), list[Run], dec_hook=lambda _, text: rational(text))
    except msgspec.ValidationError as cause:
        raise UnreadableFile(f"the runs of {path} are damaged: {cause}") from None


def write_json(document: Mapping[str, object], path: Path) -> None:
    write_file(path, json.dumps(document, ensure_ascii=False) + "\n")


def write_csv(runs: Sequence[Run], path: str | os.PathLike[str], names: Names | None = None) -> None:
    """One row a run. The regret is rounded to a float; JSON has it exactly."""
    pairs = [f"N_{x}_{a}" for x, row in enumerate(_action_numbers(runs[0], names)) for a in row]
    # Programs may read the columns by position, so a new one goes last.
    header = ["learner", "seed", "steps", "regret", *PHASES, "nothing_confusing", *pairs, "undecided"]
    write_sheet(Path(path), header, map(_row, runs))


def _row(run: Run) -> list[Cell]:
    regret = None if run.regret is None else float(run.regret)
    phases = [run.phases[phase] if run.phases else None for phase in PHASES]
    plays = [n for row in run.counts for n in row]
    return [run.learner, run.seed, run.steps, regret, *phases, run.nothing_confusing, *plays, run.undecided]


def _action_numbers(run: Run, names: Names | None) -> Sequence[Sequence[object]]:
    """Where a source numbers its actions from 0 and marks some as unavailable, the others keep their numbers."""
    if names and names.actions:
        labels = {label for row in names.actions for label in row}
        if "0" in labels and all(map(str.isdecimal, labels)):
            return names.actions
    return [range(len(row)) for row in run.counts]
