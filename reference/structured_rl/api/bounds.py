"""All the constants of a model, each found when it is first read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from structured_rl.api import plots, sentences
from structured_rl.display.axes import axes_to_draw_on
from structured_rl.display.report import Report, Reportable, Title
from structured_rl.exact.enclosures import DEFAULT_WIDTH
from structured_rl.search.constants import find_bound
from structured_rl.search.progress import Progress, silent
from structured_rl.witness.bound import Bound
from structured_rl.witness.problem import CONSTANTS, MAIN_CONSTANTS, Constant, Problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STRUCTURED_WIDTH = Fraction(1, 10**6)


@dataclass(frozen=True, repr=False)
class Bounds(Reportable):
    """The constants of a model. One that does not apply is None; see `reasons`."""

    problem: Problem
    width: Fraction = DEFAULT_WIDTH
    structured_width: Fraction = STRUCTURED_WIDTH
    progress: Progress = silent
    any_size: bool = False
    _found: dict[Constant, Bound] = field(default_factory=dict, compare=False)

    def __getitem__(self, constant: Constant) -> Bound | None:
        if constant not in self._found and self._is_available(constant):
            width = self.structured_width if constant == "K_structured" else self.width
            self._found[constant] = find_bound(self.problem, constant, width, self.progress)
        return self._found.get(constant)

    @property
    def K_un(self) -> Bound | None:
        """The value of P(φ, F_un): an upper bound on K_unstructured."""
        return self["K_un"]

    @property
    def K_lip(self) -> Bound | None:
        """The value of P(φ, F_lip): an upper bound on K_structured under a Lipschitz structure."""
        return self["K_lip"]

    @property
    def K_unstructured(self) -> Bound | None:
        """K_Φ with no structure (Theorem 2). Where a learner must pay to reach some state, it is a wide interval."""
        return self["K_unstructured"]

    @property
    def K_structured(self) -> Bound | None:
        """K_Φ under the structure (Theorem 1). Its `width` can exceed the one asked for."""
        return self["K_structured"]

    @property
    def K_sharp(self) -> Bound | None:
        """The covering program with sharp weights, using the Lipschitz structure if there is one."""
        return self["K_sharp"]

    @property
    def K_kl(self) -> Bound | None:
        """The covering program with Kinf as weights, likewise."""
        return self["K_kl"]

    @property
    def reasons(self) -> dict[Constant, str]:
        return {name: self.problem.why_absent(name) for name in CONSTANTS if not self._is_available(name)}

    @property
    def left_out(self) -> list[int]:
        """The states outside the closed communicating class that the constants are about."""
        return sentences.left_out(self.problem)

    def records(self, constants: Sequence[Constant] = MAIN_CONSTANTS) -> list[dict[str, object]]:
        """One plain row for each constant, for `pandas.DataFrame`. Its ends are floats, or None with a reason."""
        reasons, rewards = self.reasons, sentences.reward_laws(self.problem)
        rows: list[dict[str, object]] = []
        for name in constants:
            bound = self[name]
            lower, upper = (float(bound.lower), float(bound.upper)) if bound else (None, None)
            row: dict[str, object] = {"constant": name, "lower": lower, "upper": upper, "rewards": rewards}
            rows.append(row | {"reason": reasons.get(name), "warning": bound.warning if bound else None})
        return rows

    def plot(self, ax: "Axes | None" = None, constants: Sequence[Constant] = MAIN_CONSTANTS) -> "Axes":
        """Draw the exploration rates of each constant by pair. Without any, draw the gaps."""
        axes = axes_to_draw_on(ax)
        explored = [bound for name in constants if (bound := self[name]) and bound.upper]
        if explored:
            plots.draw_rates(axes, explored)
        else:
            plots.draw_gaps(axes, self.problem)
        return axes

    def __repr__(self) -> str:
        lines = [f"{name:15}{self._value(name)}" for name in MAIN_CONSTANTS]
        if len(self.reasons) < len(CONSTANTS):
            lines += [*sentences.about_the_class(self.problem), f"These assume {sentences.reward_laws(self.problem)}."]
        return "\n".join(lines)

    def report(self) -> Report:
        yield Title("Regret per unit of log T")
        yield from sentences.about_the_constants(self.problem, {name: self[name] for name in MAIN_CONSTANTS})

    def _is_available(self, constant: Constant) -> bool:
        return self.problem.why_not(constant) is None and (self.any_size or not self.problem.is_large)

    def _value(self, constant: Constant) -> str:
        bound = self[constant]
        return sentences.value(bound) if bound else self.problem.why_absent(constant)
