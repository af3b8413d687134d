"""The specification's MDP as users meet it: made from nested lists, and shown as a call or a table."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Self

from structured_rl.display.numbers import counted, number, shortened
from structured_rl.display.report import Report, Reportable, Table, Title
from structured_rl.display.sentences import reward_law_note
from structured_rl.exact.rationals import exact_text
from structured_rl.reading.laws import Laws, Row, laws_of
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import OUTSIDE, UNSTATED, ByNextState, MeanOnly
from structured_rl.reading.rows import Repairs
from structured_rl.reading.tables import Rewards, Transitions, read_laws
from structured_rl.spec import model
from structured_rl.spec.kernel import Kernel

_MOST_CHARACTERS = 400


class MDP(model.MDP, Reportable):
    """A finite MDP with rational parameters, from its transitions and rewards by state and action."""

    def __init__(
        self, transitions: Transitions, rewards: Rewards, names: Names | None = None, *, normalize: bool = False
    ) -> None:
        laws, names = read_laws(transitions, rewards, names or Names(), normalize)
        super().__init__(_kernels(laws), names)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[Row]], names: Names, repairs: Repairs) -> Self:
        """The model of what a reader found, by state and action."""
        laws, names = laws_of(rows, names, repairs)
        return cls.of(_kernels(laws), names)

    @classmethod
    def of(cls, kernels: Iterable[Iterable[Kernel]], names: Names | None = None) -> Self:
        mdp = cls.__new__(cls)  # There is nothing to read.
        model.MDP.__init__(mdp, tuple(map(tuple, kernels)), names or Names())
        return mdp

    def __repr__(self) -> str:
        """The call that builds the model, if that is short, and otherwise its size."""
        if len(self.pairs) * len(self.states) <= _MOST_CHARACTERS:
            call = _call(self)
            if len(call) <= _MOST_CHARACTERS:
                return call
        return f"<{self._title()}>"

    def report(self) -> Report:
        yield Title(self._title())
        yield Table(["state", "action", "mean reward", "next states"], map(self._row, self.pairs), len(self.pairs))

    def _title(self) -> str:
        states, pairs = counted(len(self.states), "state"), counted(len(self.pairs), "pair")
        return f"MDP with {states}, {pairs} and {reward_law_note(self)}"

    def _row(self, z: model.Pair) -> list[str]:
        names, kernel = self.names, self[z]
        successors = (f"{names.state(y)}: {number(kernel.p[y], 4)}" for y in sorted(kernel.p))
        return [names.state(z[0]), names.action(*z), number(kernel.r), shortened(successors)]


def _kernels(laws: Iterable[Iterable[Laws]]) -> model.Table[Kernel]:
    return tuple(tuple(Kernel(p, reward) for p, reward in state) for state in laws)


def _call(mdp: model.MDP) -> str:
    """The call that builds the model, however long."""
    rows = [[[exact_text(chance) for chance in row] for row in state] for state in mdp.transitions]
    rewards = [[_literal(reward) for reward in state] for state in mdp.rewards]
    return f"MDP({rows}, {rewards})"


def _literal(reward: Fraction | Mapping[Fraction, Fraction] | MeanOnly) -> object:
    if isinstance(reward, ByNextState):
        return {"by_next_state": {y: _literal(law) for y, law in reward.laws}}
    if isinstance(reward, MeanOnly):
        mean = exact_text(reward.value)
        if reward.cause in (OUTSIDE, UNSTATED):
            return {"mean": mean} if 0 <= reward.value <= 1 else mean
        return {"mean": mean, "reason": reward.cause}
    if isinstance(reward, Mapping):
        return {exact_text(value): exact_text(chance) for value, chance in reward.items()}
    return exact_text(reward)
