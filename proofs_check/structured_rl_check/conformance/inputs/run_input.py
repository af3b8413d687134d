"""A model on which a whole learner runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from structured_rl.api.planning import read_horizon
from structured_rl.exact.rationals import rational
from structured_rl_check.conformance.inputs.model_input import ModelInput


@dataclass(frozen=True)
class RunInput:
    model: ModelInput
    gamma: Fraction = Fraction(1)
    steps: int = 100

    def fields(self) -> dict[str, object]:
        return self.model.fields() | {"gamma": self.gamma, "steps": self.steps}

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> "RunInput":
        return cls(ModelInput.from_fields(fields), rational(fields["gamma"]), read_horizon(fields["steps"]))

    def in_doubles(self) -> "RunInput":
        return replace(self, model=self.model.in_doubles())

    def simpler(self) -> Iterator["RunInput"]:
        """Another model gives another run, so only the steps shrink."""
        return (replace(self, steps=steps) for steps in (self.steps // 2, self.steps * 7 // 8) if steps)

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.model.mdp.pairs), self.steps
