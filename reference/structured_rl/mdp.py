"""The specification's MDP as users meet it: made from nested lists, and shown as a call or a table."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Self

from structured_rl.display.numbers import counted, number, shortened
from structured_rl.display.report import Report, Reportable, Table, Title
from structured_rl.display.sentences import reward_law_note
from structured_rl.exact.distributions import Distribution, Outcome, is_bernoulli
from structured_rl.exact.rationals import exact_text
from structured_rl.reading.laws import Laws, Row, laws_of
from structured_rl.reading.names import Names
from structured_rl.reading.rewards import ByNextState, MeanOnly, Reward, awaits_law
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
    rewards = [[reward_form(kernel.reward, exact_text) for kernel in state] for state in mdp.kernels]
    return f"MDP({rows}, {rewards})"


def reward_form(reward: Reward, write: Callable[[Fraction], object]) -> object:
    """As the constructor and the model file take it."""
    mean = reward.mean()
    if isinstance(reward, ByNextState):
        laws = {str(y): write(law.mean()) if len(law) == 1 else sparse_form(law, write) for y, law in reward.laws}
        return {"by_next_state": laws}
    if not isinstance(reward, MeanOnly):
        return write(mean) if is_bernoulli(reward) else sparse_form(reward, write)
    if not awaits_law(reward):
        return {"mean": write(mean), "reason": reward.cause}
    return {"mean": write(mean)} if 0 <= mean <= 1 else write(mean)


def sparse_form(law: Distribution[Outcome], write: Callable[[Fraction], object]) -> dict[str, object]:
    return {exact_text(outcome): write(law[outcome]) for outcome in sorted(law)}
