"""Numbers, models and names as Coq text. proofs/Tables.v says what the text means."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

from structured_rl.exact.rationals import exact_text
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair


def rational(value: Fraction) -> str:
    return f"({_integer(value.numerator)} # {_integer(value.denominator)})%Q"


def in_decimal(value: Fraction) -> str:
    """For a number that a reader must audit."""
    return f"({exact_text(value.numerator)} # {exact_text(value.denominator)})%Q"


def rationals(values: Iterable[Fraction]) -> str:
    """A list over one denominator, which keeps Coq's sums of its entries small."""
    fractions = list(values)
    denominator = lcm(*(value.denominator for value in fractions))
    numerators = [_integer(int(value * denominator)) for value in fractions]
    return f"(over {_integer(denominator)} {listed(numerators)}%Z)"


def listed(items: Iterable[object], separator: str = "; ") -> str:
    return f"[{separator.join(map(str, items))}]"


@dataclass(frozen=True)
class Spaces:
    """A closed set of a model's states, and the values that rewards can take. Coq numbers both from 0."""

    model: MDP
    states: Sequence[int]
    reward_values: Sequence[Fraction]

    def definitions(self) -> str:
        """Defines `rewards`, `spaces` and `model`."""
        action_counts = listed(len(self.model.actions(x)) for x in self.states)
        states = listed(map(self._state, self.states), ";\n   ")
        return (
            f"Definition rewards := {rationals(self.reward_values)}.\n"
            f"#[local] Instance spaces : Spaces := spaces_of {action_counts}%nat rewards Logic.eq_refl.\n\n"
            "(* For each state and action: the chance of each next state, then of each value of the reward. *)\n"
            f"Definition model : Table := by_state_and_action\n  {states}.\n"
        )

    def changed(self, changes: Mapping[Pair, Kernel]) -> str:
        """The table `model` with other kernels at some pairs."""
        entries = [
            f"({self.states.index(x)}%nat, {a}%nat, {self.kernel(kernel)})" for (x, a), kernel in changes.items()
        ]
        kernels = listed(entries, ";\n       ")
        return f"(except model\n      {kernels})"

    def potential(self, values: Sequence[Fraction]) -> str:
        return rationals(values[x] for x in self.states)

    def _state(self, x: int) -> str:
        kernels = [
            f"(* {_quoted(self.model.names.pair((x, a)))} *) {self.kernel(self.model[x, a])}"
            for a in self.model.actions(x)
        ]
        return listed(kernels, ";\n    ")

    def kernel(self, kernel: Kernel) -> str:
        next_law = rationals(kernel.p[y] for y in self.states)
        reward_law = rationals(kernel.q[value] for value in self.reward_values)
        return f"Kernel {next_law} {reward_law}"


def _integer(value: int) -> str:
    """Coq reads long numbers far faster in hexadecimal."""
    return str(value) if abs(value) < 10**12 else hex(value)


def _quoted(text: str) -> str:
    """A string that stays text inside a comment too: there Coq skips strings, even those that hold `*)`."""
    return '"' + text.replace('"', '""') + '"'
