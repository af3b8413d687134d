"""`del`, `del-un`, `del-lip` and `del-tight`: Algorithm 1, for a caller that runs the loop itself."""

from typing import SupportsIndex

from structured_rl.formats.traces import decision_fields
from structured_rl.simulation.base_learner import Learner
from structured_rl.spec.algorithm import DEL, Decision, Phase, step


class DELLearner(Learner):
    """`play(x)` is `decision(x).action`."""

    _decision: Decision | None
    """The decision of the current step, once it has been asked for."""

    def __init__(self, name: str, shape: tuple[int, ...], algorithm: DEL, has_structure: bool) -> None:
        self.algorithm = algorithm
        self._is_structured = name == "del" and has_structure
        super().__init__(name, shape, means_only=name in ("del-un", "del-lip"))

    def decision(self, x: SupportsIndex) -> Decision:
        """The step of the specification in state x, with all its quantities."""
        x = self._state(x)
        if self._decision is None or self._decision.state != x:
            self._decision = step(self.algorithm, self.counts, x, self.t)
        return self._decision

    def trace_fields(self, x: int) -> dict[str, object]:
        return decision_fields(self.decision(x))

    def _forget(self) -> None:
        self._decision = None
        self.nothing_confusing = self.undecided = 0 if self._is_structured else None

    def _choose(self, x: int) -> tuple[Phase, int]:
        decision = self.decision(x)
        return decision.phase, decision.action

    def _learn(self, x: int, a: int, y: int) -> None:
        decision, self._decision = self._decision, None
        if decision is not None and self.nothing_confusing is not None and self.undecided is not None:
            self.nothing_confusing += finds_nothing_confusing(decision)
            self.undecided += decision.undecided is not None


def finds_nothing_confusing(decision: Decision) -> bool:
    """Whether the step exploits because no model is confusing. F is then everything, so it holds the rates 0."""
    if decision.phase != "exploit" or not (decision.feasible and decision.setting and decision.setting.suboptimal):
        return False
    return decision.feasible.contains({}) is True
