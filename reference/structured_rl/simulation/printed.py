"""`del`, `del-un` and `del-lip`: Algorithm 1 as printed, faults included."""

from collections.abc import Callable
from typing import SupportsIndex

from structured_rl.exact.enclosures import Real
from structured_rl.exact.rationals import Number
from structured_rl.search.reuse.divergences import DivergenceSet
from structured_rl.search.reuse.paper_sets import PaperSet
from structured_rl.search.reuse.shortcuts import BracketedSet, Shortcut
from structured_rl.simulation.counting import Learner
from structured_rl.simulation.steps import is_general, printed_step
from structured_rl.spec.algorithm import Decision, Phase
from structured_rl.spec.estimates import empirical_model
from structured_rl.spec.structure import Structure
from structured_rl.structures.general import lipschitz_part


class Printed(Learner):
    """`play(x)` is always `decision(x).action`. A shortcut usually proves which action that is much sooner."""

    _decision: Decision | None

    def __init__(
        self,
        name: str,
        shape: tuple[int, ...],
        structure: Structure | None,
        gamma: Number,
        zeta: Number | Callable[[int], Real] | None,
    ) -> None:
        self.step = printed_step(name, structure, gamma, zeta)
        self._is_structured = name == "del" and is_general(structure)
        self._has_shortcut = self.step.estimate is empirical_model and not callable(zeta)
        self._lipschitz = lipschitz_part(structure) if name == "del-lip" else None
        super().__init__(name, shape, means_only=name != "del")

    def decision(self, x: SupportsIndex) -> Decision:
        """The step of the specification in state x, with all its quantities."""
        if self._decision is None or self._decision.state != x:
            self._decision = self.step(self.counts, self._state(x), self.t)
        return self._decision

    def _forget(self) -> None:
        self._decision = None
        self._shortcut = Shortcut(self.shape, self.step.gamma, self.step.zeta, self._bracketed_set())
        self.nothing_confusing = 0 if self._is_structured else None

    def _bracketed_set(self) -> BracketedSet | None:
        pairs = empirical_model(self.counts).pairs
        if self.name() != "del":
            return PaperSet(pairs, self._lipschitz)
        return None if self._is_structured else DivergenceSet(pairs)

    def _choose(self, x: int) -> tuple[Phase, int]:
        if self._has_shortcut and (choice := self._shortcut.choose(self.counts, x, self.t)):
            return choice
        decision = self.decision(x)
        return decision.phase, decision.action

    def _learn(self, x: int, a: int, y: int) -> None:
        decision, self._decision = self._decision, None
        if self.nothing_confusing is not None and decision and finds_nothing_confusing(decision):
            self.nothing_confusing += 1
        self._shortcut.record(self.counts, x, a, y)


def finds_nothing_confusing(decision: Decision) -> bool:
    """F is then everything, so it holds the rates 0."""
    if decision.phase != "exploit" or not (decision.feasible and decision.setting and decision.setting.suboptimal):
        return False
    return decision.feasible.contains({})
