"""The inputs of KL, Kinf, the optimistic means and the covering program, which involve no solver."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain

from structured_rl.api.planning import read_ball, read_row
from structured_rl.errors import InputError
from structured_rl.exact.distributions import Distribution, Vector
from structured_rl.exact.rationals import rational
from structured_rl.reading.tables import listed
from structured_rl_check.conformance.inputs.simplifying import (
    bits,
    dense,
    double,
    doubles,
    dyadic,
    merged,
    merges,
    read_numbers,
    simpler_distributions,
    simpler_lists,
    simpler_numbers,
    with_entry,
    without,
)


@dataclass(frozen=True)
class KlInput:
    p: Distribution[int]
    q: Distribution[int]
    outcomes: int

    def fields(self) -> dict[str, object]:
        return {"p": dense(self.p, self.outcomes), "q": dense(self.q, self.outcomes)}

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> "KlInput":
        size = len(listed(fields["p"], "p"))
        return cls(read_row(fields["p"], size), read_row(fields["q"], size), size)

    def in_doubles(self) -> "KlInput":
        """Probabilities that are doubles already stay, however small."""
        p, q = (law if doubles(law.values()) == tuple(law.values()) else dyadic(law) for law in (self.p, self.q))
        return KlInput(p, q, self.outcomes)

    def simpler(self) -> Iterator["KlInput"]:
        for merge in merges(self.outcomes):
            yield KlInput(merged(self.p, *merge), merged(self.q, *merge), self.outcomes - 1)
        yield from (replace(self, p=p) for p in simpler_distributions(self.p))
        yield from (replace(self, q=q) for q in simpler_distributions(self.q))

    @property
    def size(self) -> tuple[int, ...]:
        return self.outcomes, bits([*self.p.values(), *self.q.values()])


@dataclass(frozen=True)
class KinfInput:
    """One pair, with a Bernoulli reward, under our bias and threshold."""

    p: Distribution[int]
    mean: Fraction
    bias: Vector
    threshold: Fraction

    def fields(self) -> dict[str, object]:
        p = dense(self.p, len(self.bias))
        return {"p": p, "mean": self.mean, "bias": list(self.bias), "threshold": self.threshold}

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> "KinfInput":
        bias, mean = read_numbers(fields["bias"]), rational(fields["mean"])
        if not 0 <= mean <= 1:
            raise InputError("a Bernoulli mean lies in [0, 1]")
        return cls(read_row(fields["p"], len(bias)), mean, bias, rational(fields["threshold"]))

    def in_doubles(self) -> "KinfInput":
        return KinfInput(dyadic(self.p), double(self.mean), doubles(self.bias), double(self.threshold))

    def simpler(self) -> Iterator["KinfInput"]:
        for dropped, heir in merges(len(self.bias)):
            p, bias = merged(self.p, dropped, heir), Vector(without(self.bias, dropped))
            yield KinfInput(p, self.mean, bias, self.threshold)
            yield KinfInput(p, self.mean, bias, self.threshold + p @ bias - self.p @ self.bias)
        lowest = self.bias.lowest
        yield replace(self, bias=Vector(h - lowest for h in self.bias), threshold=self.threshold - lowest)
        yield from (replace(self, p=p) for p in simpler_distributions(self.p))
        yield from (replace(self, bias=bias) for bias in simpler_lists(self.bias))
        yield from (replace(self, mean=mean) for mean in simpler_numbers(self.mean) if 0 <= mean <= 1)
        yield from (replace(self, threshold=u) for u in simpler_numbers(self.threshold))

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.bias), bits([*self.p.values(), self.mean, *self.bias, self.threshold])


@dataclass(frozen=True)
class BallInput:
    """The laws within a radius of p, and the value of each outcome."""

    p: Distribution[int]
    values: Vector
    radius: Fraction

    @property
    def scale(self) -> Fraction:
        return max(Fraction(1), *map(abs, self.values))

    def fields(self) -> dict[str, object]:
        return {"p": dense(self.p, len(self.values)), "values": list(self.values), "radius": self.radius}

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> "BallInput":
        return cls(*read_ball(fields["p"], fields["values"], fields["radius"]))

    def in_doubles(self) -> "BallInput":
        return BallInput(dyadic(self.p), doubles(self.values), double(self.radius))

    def simpler(self) -> Iterator["BallInput"]:
        for dropped, heir in merges(len(self.values)):
            yield BallInput(merged(self.p, dropped, heir), Vector(without(self.values, dropped)), self.radius)
        yield from (replace(self, p=p) for p in simpler_distributions(self.p))
        yield from (replace(self, values=values) for values in simpler_lists(self.values))
        yield from (replace(self, radius=radius) for radius in simpler_numbers(self.radius) if radius > 0)

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.values), bits([*self.p.values(), *self.values, self.radius])


@dataclass(frozen=True)
class CoveringInput:
    """Minimise costs·η over η ≥ 0, subject to row·η ≥ 1 for each row of weights."""

    costs: Vector
    weights: tuple[Vector, ...]

    def fields(self) -> dict[str, object]:
        return {"costs": list(self.costs), "weights": [list(row) for row in self.weights]}

    @classmethod
    def from_fields(cls, fields: Mapping[str, object]) -> "CoveringInput":
        program = cls(read_numbers(fields["costs"]), tuple(map(read_numbers, listed(fields["weights"], "weights"))))
        if not program._is_valid:
            raise InputError("costs are positive, and each row has one weight ≥ 0 per cost, not all of them 0")
        return program

    def in_doubles(self) -> "CoveringInput":
        return CoveringInput(doubles(self.costs), tuple(map(doubles, self.weights)))

    def simpler(self) -> Iterator["CoveringInput"]:
        return (candidate for candidate in self._variants() if candidate._is_valid)

    @property
    def size(self) -> tuple[int, ...]:
        return len(self.costs), len(self.weights), bits(chain(self.costs, *self.weights))

    @property
    def _is_valid(self) -> bool:
        fits = all(len(row) == len(self.costs) and any(row) and min(row) >= 0 for row in self.weights)
        return bool(self.weights) and fits and min(self.costs) > 0

    def _variants(self) -> Iterator["CoveringInput"]:
        for j in range(len(self.costs)):
            rows = (Vector(without(row, j)) for row in self.weights)
            yield CoveringInput(Vector(without(self.costs, j)), tuple(filter(any, rows)))
        yield from (replace(self, weights=without(self.weights, i)) for i in range(len(self.weights)))
        yield from (replace(self, costs=costs) for costs in simpler_lists(self.costs))
        for i, row in enumerate(self.weights):
            yield from (replace(self, weights=with_entry(self.weights, i, new)) for new in simpler_lists(row))
