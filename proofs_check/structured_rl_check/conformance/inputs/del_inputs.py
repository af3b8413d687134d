"""The inputs of DEL: what it remembers at one step, with rewards of 0 and 1, or a model to run on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import msgspec

from structured_rl.api.planning import read_horizon
from structured_rl.errors import InputError
from structured_rl.exact.rationals import rational
from structured_rl.formats.json_models import from_document
from structured_rl.simulation.steps import make_algorithm
from structured_rl.spec.algorithm import DEL, Decision, step
from structured_rl.spec.estimates import Counts, Tally
from structured_rl.spec.model import Pair, Table
from structured_rl.structures.lipschitz import Lipschitz
from structured_rl_check.conformance.adapters.contract import Variant
from structured_rl_check.conformance.inputs.model_input import ModelInput, geometry, without_point
from structured_rl_check.conformance.inputs.simplifying import merges, with_entry, without


class PairCounts(NamedTuple):
    """How often one pair led to each state, and how often it paid 1."""

    arrivals: tuple[int, ...]
    earned: int

    @property
    def plays(self) -> int:
        return sum(self.arrivals)

    def tally(self) -> Tally:
        next_states = {y: count for y, count in enumerate(self.arrivals) if count}
        return Tally(self.plays, Fraction(self.earned), next_states, None)

    def times(self, factor: Fraction | int) -> "PairCounts":
        arrivals = tuple(round(count * factor) for count in self.arrivals)
        return PairCounts(arrivals, min(round(self.earned * factor), sum(arrivals)))

    def merged(self, dropped: int, heir: int) -> "PairCounts":
        arrivals = with_entry(self.arrivals, heir, self.arrivals[heir] + self.arrivals[dropped])
        return PairCounts(without(arrivals, dropped), self.earned)


@dataclass(frozen=True)
class HistoryInput:
    pairs: Table[PairCounts]
    state: int
    gamma: Fraction
    lipschitz: Lipschitz | None = None
    _decisions: dict[Variant, Decision] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def counts(self) -> Counts:
        return Counts(tuple(tuple(pair.tally() for pair in row) for row in self.pairs))

    @cached_property
    def t(self) -> int:
        return 1 + sum(pair.plays for row in self.pairs for pair in row)

    def algorithm(self, variant: Variant) -> DEL:
        return make_algorithm(variant, self.lipschitz, self.gamma)

    def decision(self, variant: Variant) -> Decision:
        if variant not in self._decisions:
            self._decisions[variant] = step(self.algorithm(variant), self.counts, self.state, self.t)
        return self._decisions[variant]

    def changed(self, z: Pair, pair: PairCounts) -> "HistoryInput":
        x, a = z
        return replace(self, pairs=with_entry(self.pairs, x, with_entry(self.pairs[x], a, pair)))

    def fields(self) -> dict[str, object]:
        return {
            "counts": [[list(pair.arrivals) for pair in row] for row in self.pairs],
            "earned": [[pair.earned for pair in row] for row in self.pairs],
            "state": self.state,
            "gamma": self.gamma,
            "structure": self.lipschitz and geometry(self.lipschitz),
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> "HistoryInput":
        counts = msgspec.convert(fields["counts"], list[list[tuple[int, ...]]])
        earned = msgspec.convert(fields["earned"], list[list[int]])
        state = msgspec.convert(fields["state"], int)
        # The reader of model files checks the shapes and the structure, on a model of this shape.
        document: dict[str, object] = {"transitions": [[{"0": 1}] * len(row) for row in counts], "rewards": earned}
        if fields["structure"]:
            document["structure"] = fields["structure"]
        _, structure = from_document(document)
        pairs = tuple(tuple(map(PairCounts, *rows)) for rows in zip(counts, earned))
        fits = (len(n) == len(pairs) and min(n) >= 0 and 0 <= wins <= sum(n) for row in pairs for n, wins in row)
        if not all(fits) or state not in range(len(pairs)):
            raise InputError("the counts, the rewards earned and the state do not fit together")
        lipschitz = structure if isinstance(structure, Lipschitz) else None
        return cls(pairs, state, rational(fields["gamma"]), lipschitz)

    def in_doubles(self) -> "HistoryInput":
        """Counts are whole, and the cases' other numbers are dyadic."""
        return self

    def simpler(self) -> Iterator["HistoryInput"]:
        for dropped, heir in merges(len(self.pairs)):
            if dropped != self.state:
                yield self._merging(dropped, heir)
        if (actions := len(self.pairs[0])) > 1:
            yield from map(self._without_action, range(actions))
        for factor in Fraction(1, 10), Fraction(1, 2), Fraction(9, 10):
            yield replace(self, pairs=tuple(tuple(pair.times(factor) for pair in row) for row in self.pairs))
            for x, row in enumerate(self.pairs):
                yield from (self.changed((x, a), pair.times(factor)) for a, pair in enumerate(row))
        yield replace(self, gamma=Fraction(1))

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.pairs), len(self.pairs[0]), self.t, self.gamma != 1

    def _merging(self, dropped: int, heir: int) -> "HistoryInput":
        pairs = tuple(tuple(pair.merged(dropped, heir) for pair in row) for row in without(self.pairs, dropped))
        lipschitz = self.lipschitz and without_point(self.lipschitz, state=dropped)
        return HistoryInput(pairs, self.state - (self.state > dropped), self.gamma, lipschitz)

    def _without_action(self, a: int) -> "HistoryInput":
        lipschitz = self.lipschitz and without_point(self.lipschitz, action=a)
        return replace(self, pairs=tuple(without(row, a) for row in self.pairs), lipschitz=lipschitz)


@dataclass(frozen=True)
class RunInput:
    """A model on which a whole learner runs."""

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
