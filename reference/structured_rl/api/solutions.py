"""The specification's solution as users meet it: shown with the model's names."""

from dataclasses import dataclass, fields
from typing import Any

from structured_rl.display.numbers import number, shortened
from structured_rl.display.report import Report, Reportable, Table, Title
from structured_rl.display.sentences import solution_facts
from structured_rl.reading.names import Names
from structured_rl.search import policies
from structured_rl.search.progress import Progress, silent
from structured_rl.spec import optimality
from structured_rl.spec.model import MDP


@dataclass(frozen=True, eq=False, repr=False)
class Solution(optimality.Solution, Reportable):
    names: Names

    def __eq__(self, other: object) -> bool:
        """Names change no answer."""
        return isinstance(other, optimality.Solution) and _answers(self) == _answers(other)

    def __hash__(self) -> int:
        return hash(self.bias)

    def __repr__(self) -> str:
        policy = shortened((self.names.action(x, a) for x, a in enumerate(self.policy)), 12)
        return f"<Solution: {solution_facts(self)}; policy ({policy})>"

    def report(self) -> Report:
        yield Title(f"Solution: {solution_facts(self)}")
        yield table_of_states(self, self.names)
        yield "These depend on the mean rewards alone, whatever their laws."


def solve(mdp: MDP, progress: Progress = silent) -> Solution:
    """g*, h*, O(x), δ* and one optimal policy, exactly."""
    found = policies.solve(mdp, progress)
    return Solution(**_answers(found), names=mdp.names)


def table_of_states(solution: optimality.Solution, names: Names) -> Table:
    def row(x: int) -> list[str]:
        optimal = ", ".join(names.action(x, a) for a in solution.optimal_actions[x])
        if solution.gaps is None:
            last = number(solution.gain[x])
        else:
            last = ", ".join(f"{names.action(x, a)}: {number(gap)}" for a, gap in enumerate(solution.gaps[x]) if gap)
        return [names.state(x), number(solution.bias[x]), optimal, last]

    header = ["state", "bias", "optimal", "gaps of the other actions" if solution.gaps else "gain"]
    return Table(header, map(row, range(len(solution.bias))), len(solution.bias))


def _answers(solution: optimality.Solution) -> dict[str, Any]:
    return {answer.name: getattr(solution, answer.name) for answer in fields(optimality.Solution)}
