"""What a simulation found."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from structured_rl.api.bounds import Bounds
from structured_rl.display.numbers import decimal
from structured_rl.display.report import Report, Reportable, Table, Title
from structured_rl.display.sentences import reward_law_note
from structured_rl.errors import InputError, NotApplicable
from structured_rl.exact.backend import exact_sum
from structured_rl.formats.runs import PHASES, Run
from structured_rl.reading.rewards import ByNextState
from structured_rl.simulation.regret_plot import Band, bounds_for_a_plot, draw_regret
from structured_rl.spec.model import MDP
from structured_rl.spec.structure import Structure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_GAPS = "regret is Σ N(z) δ(z), and this model has no gaps because its optimal gain differs between states"


@dataclass(frozen=True, repr=False)
class Summary:
    """One learner's regret over its seeds."""

    mean: Fraction
    deviation: float | None
    """The sample standard deviation, which needs two seeds."""
    best: Fraction
    worst: Fraction

    def __repr__(self) -> str:
        return f"<Regret: mean {decimal(self.mean)}, from {decimal(self.best)} to {decimal(self.worst)}>"


@dataclass(frozen=True)
class Simulation(Reportable):
    runs: Sequence[Run]
    """By learner and then by seed, in the order given."""
    mdp: MDP | None = field(default=None, compare=False)
    """Runs that were read from a file need no model, except to plot its bound."""
    structure: Structure | None = field(default=None, compare=False)
    notes: Sequence[str] = field(default=(), compare=False)
    """What was left out or reused, and why."""
    reused: Sequence[Run] = field(default=(), compare=False)
    """The runs that came from the folder `resume`."""
    ignoring_structure: Sequence[str] = field(default=(), compare=False)
    """The learners that were not told some part of the structure, or make no use of it."""
    start: int = field(default=0, compare=False)

    @property
    def by_learner(self) -> dict[str, list[Run]]:
        groups: dict[str, list[Run]] = {}
        for run in self.runs:
            groups.setdefault(run.learner, []).append(run)
        return groups

    def regret(self, learner: str) -> Summary:
        if learner not in self.by_learner:
            raise KeyError(f"the learners of this simulation are {list(self.by_learner)}, not {learner!r}")
        regrets = [run.regret for run in self.by_learner[learner] if run.regret is not None]
        if not regrets:
            raise NotApplicable(NO_GAPS)
        deviation = statistics.stdev(map(float, regrets)) if len(regrets) > 1 else None
        mean = exact_sum(regrets) / len(regrets)
        return Summary(mean, deviation, min(regrets), max(regrets))

    def records(self) -> list[dict[str, str | int | float | None]]:
        """Rows for `pandas.DataFrame`: the regret of each run at the steps of its curve, the last step among them."""
        return [
            {"learner": run.learner, "seed": run.seed, "step": step, "regret": regret}
            for run in self.runs
            for step, regret in run.curve or [(run.steps, None)]
        ]

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        bounds: Bounds | bool = True,
        upper_bounds: bool = False,
        any_size: bool = False,
        labels: Mapping[str, str] | None = None,
        log_regret: bool | None = False,
        band: Band = "range",
    ) -> "Axes":
        """Draw each learner's regret against log T, with the lower bound K log T that applies.

        `bounds` may be False, or those of `bounds(mdp, structure)`. `upper_bounds` adds the paper's K_un and K_lip.
        `any_size` is as in `bounds`. `labels` maps learners and constants to Matplotlib labels of your own.
        `log_regret=None` makes the axis logarithmic if one line would flatten another. The `band` is the "range" of
        the seeds, or a 95% "confidence" interval for their mean.
        """
        if any(run.regret is None for run in self.runs):
            raise NotApplicable(f"there is nothing to plot: {NO_GAPS}")
        known = bounds if isinstance(bounds, Bounds) else None
        if bounds is True:
            known = self._bounds
        if known and self.mdp and known.problem.mdp != self.mdp:
            raise InputError("these bounds are those of another model than the one that was simulated")
        if known and any_size:
            known = replace(known, any_size=True)
        return draw_regret(
            ax,
            self.by_learner,
            self.ignoring_structure,
            known,
            self.start,
            upper_bounds,
            labels or {},
            log_regret,
            band,
        )

    @cached_property
    def _bounds(self) -> Bounds | None:
        return None if self.mdp is None else bounds_for_a_plot(self.mdp, self.structure)

    def report(self) -> Report:
        return [Title(f"Simulation: {self.title()}"), self.table(), *self.remarks()]

    def table(self) -> Table:
        """The summary: each learner's regret, and its share of steps in each phase."""
        rows = []
        for learner, runs in self.by_learner.items():
            regrets: Sequence[Fraction | float | None] = [None] * 3
            if runs[0].regret is not None:
                summary = self.regret(learner)
                regrets = [summary.mean, summary.deviation, summary.worst]
            row = [learner]
            row += ["" if value is None else f"{float(value):,.1f}" for value in regrets]
            for phase in PHASES:
                counts = [run.phases[phase] for run in runs if run.phases]
                row.append(f"{statistics.fmean(counts) / runs[0].steps:.2%}" if counts else "")
            rows.append(row)
        return Table(["learner", "regret", "std", "worst", *PHASES], rows)

    def title(self) -> str:
        """Such as "3,000 steps, seeds 0 to 2, Bernoulli rewards"."""
        seeds = sorted({run.seed for run in self.runs})
        parts = [f"{self.runs[0].steps:,} steps"]
        if len(seeds) == 1:
            parts.append(f"seed {seeds[0]}")
        elif seeds[-1] - seeds[0] + 1 == len(seeds):
            parts.append(f"seeds {seeds[0]} to {seeds[-1]}")
        else:
            parts.append(f"{len(seeds):,} seeds")
        if self.mdp is not None:
            parts.append(_reward_law(self.mdp))
        return ", ".join(parts)

    def remarks(self) -> list[str]:
        """What a reader of the regrets should know."""
        remarks = []
        if any(run.regret is None for run in self.runs):
            remarks.append(f"No regret: {NO_GAPS}.")
        for learner, runs in self.by_learner.items():
            steps = sum(run.steps for run in runs)
            if count := sum(run.nothing_confusing or 0 for run in runs):
                why = "no model of the structure was confusing"
                remarks.append(f"{learner} exploited on {count / steps:.1%} of its steps because {why}.")
            if count := sum(run.undecided or 0 for run in runs):
                remarks.append(
                    f"{learner} explored on {count:,} of its {steps:,} steps with a membership test or a search "
                    "undecided. There the paper's DEL might have acted otherwise."
                )
        return remarks + [f"Note: {note}." for note in self.notes]

    def __repr__(self) -> str:
        width = max(map(len, self.by_learner), default=0)
        lines = []
        for learner, runs in self.by_learner.items():
            mean = "undefined" if runs[0].regret is None else decimal(self.regret(learner).mean)
            lines.append(f"{learner:{width}}  {len(runs):,} × {runs[0].steps:,} steps, mean regret {mean}")
        if self.mdp is not None:
            lines.append(f"With {_reward_law(self.mdp)}.")
        return "\n".join(lines + self.remarks())


def _reward_law(mdp: MDP) -> str:
    if any(isinstance(mdp[z].reward, ByNextState) for z in mdp.pairs):
        return "the model's reward laws, which depend on the next state"
    return reward_law_note(mdp)
