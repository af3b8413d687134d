"""Test your own covering weights: is {η : Σ_z η(z) w(z, z′) ≥ 1 for each suboptimal z′} a subset of F_Φ(φ)?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import floor
from typing import Any, TypeAlias, TypeVar, cast

from hypothesis import strategies as st

import structured_rl as srl
from structured_rl.api import lower_bounds
from structured_rl.display.numbers import decimal, number, shortened
from structured_rl.display.report import Report, Reportable, Table, Title
from structured_rl.display.sentences import reward_law_note
from structured_rl.errors import InputError, InvalidNumber
from structured_rl.exact.distributions import Distribution
from structured_rl.exact.enclosures import Enclosure, Extended, Real
from structured_rl.exact.functions import round_down
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.rationals import ZERO, Number, rational
from structured_rl.search.bases import propose_basis
from structured_rl.search.structured.membership import membership
from structured_rl.spec.confusing import is_confusing
from structured_rl.spec.covering import Covering, Rates, allocate, constraint, divergences, information
from structured_rl.spec.kernel import Kernel
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.relaxations import Weight
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Structure, Unstructured
from structured_rl.structures.intersection import lipschitz_part, placed_on
from structured_rl_check.claims.sampling import VACUOUS, Outcome, SampledCase, printable, sample, value_lines
from structured_rl_check.strategies.nearby_models import confusing_model
from structured_rl_check.strategies.rates import RATE_BITS, vertices
from structured_rl_check.strategies.structured import models_inside

Weights: TypeAlias = Callable[[Setting, Structure, Pair, Pair], Number | Extended]
"""w(z, z′) ≥ 0, from the setting (φ, g, h, O, δ), the structure, z and z′. An infinite weight drops the row z′."""
RateSet: TypeAlias = Callable[[Setting, Structure], Covering]
"""A set F(φ) that is meant to lie inside F_Φ(φ)."""
Problems: TypeAlias = st.SearchStrategy[tuple[MDP, Structure | None]]

_Key = TypeVar("_Key", int, Fraction)
_DENOMINATORS = 4, 10, 20, 100, 1000, 10**6


@dataclass(frozen=True, repr=False)
class Violation(Reportable):
    """η is in the covering set of φ, and ψ is confusing, yet Σ η KL < 1. All three are checked exactly."""

    phi: MDP
    structure: Structure
    eta: Rates
    psi: MDP

    @property
    def information(self) -> Extended:
        return information(self.eta, divergences(self.phi, self.psi))

    def __str__(self) -> str:
        return "\n".join([*value_lines(printable(vars(self))), f"Σ η KL = {self.information}"])

    def __repr__(self) -> str:
        return f"<Violation with Σ η KL = {self.information}; print it to see φ, η and ψ>"

    def report(self) -> Report:
        kl = divergences(self.phi, self.psi)
        rows = []
        for z in self.phi.pairs:
            rate = number(self.eta[z]) if z in self.eta else ""
            rows.append([self.phi.names.pair(z), _laws(self.phi, z), _laws(self.psi, z), rate, number(kl.get(z, 0))])
        yield Title(f"Counterexample: η is in the set and ψ is confusing, but Σ η KL = {self.information}")
        yield Table(["pair", "φ", "ψ", "η", "KL"], rows)
        yield f"Each cell of φ and ψ is the mean reward and the next states. φ has {reward_law_note(self.phi)}."


@dataclass(frozen=True, repr=False)
class ConjectureReport(Reportable):
    """A shrunk counterexample, or None, with the counts of the cases up to it."""

    counterexample: Violation | None
    held: int
    undecided: int
    vacuous: int
    """Cases that could not have failed: no confusing model was found, or the covering set is empty."""
    least_slack: Fraction | None
    """The least Σ η KL − 1 among the constructed models, rounded down. With a counterexample it is negative."""

    def __repr__(self) -> str:
        counts = f"{self.held:,} held, {self.undecided:,} undecided, {self.vacuous:,} vacuous"
        if self.counterexample:
            return f"<ConjectureReport: a counterexample with Σ η KL = {self.counterexample.information}; {counts}>"
        slack = "" if self.least_slack is None else f"; least slack {decimal(self.least_slack, 2)}"
        return f"<ConjectureReport: no counterexample; {counts}{slack}>"

    def report(self) -> Report:
        slack = "" if self.least_slack is None else decimal(self.least_slack, 2)
        row = [f"{self.held:,}", f"{self.undecided:,}", f"{self.vacuous:,}", slack]
        yield Title("The conjecture is false" if self.counterexample else "No counterexample was found")
        yield Table(["held", "undecided", "vacuous", "least slack"], [row])
        yield from self.counterexample.report() if self.counterexample else ["This is evidence, not proof."]


def check_conjecture(
    weights: Weights,
    structure: Structure | Problems | None,
    like: MDP | None = None,
    *,
    examples: int = 100,
    seed: int = 0,
    certify: bool = True,
) -> ConjectureReport:
    """Try the weights on ergodic models of a structure, shaped as `like`, or on a strategy of (model, structure).

    With `certify`, a case holds only if multipliers prove a vertex feasible against every confusing model.
    """
    if examples < 1:
        raise InvalidNumber(f"at least one example is needed, not {examples}")
    if isinstance(structure, st.SearchStrategy):
        problems = structure
    elif like is None:
        raise InputError("a structure needs `like`, a model that gives the states and actions")
    else:
        problems = st.tuples(models_inside(structure or Unstructured(), like), st.just(structure))
    counts, found = sample(partial(inclusion, problems, partial(covering_of, weights), certify=certify), examples, seed)
    if found and found.__cause__:
        raise found.__cause__
    if counts.cases == 0:
        raise InputError("no ergodic model was found inside the structure")
    return ConjectureReport(
        counterexample=Violation(**cast(dict[str, Any], found.values)) if found else None,
        held=counts.nontrivial - bool(found),
        undecided=counts.undecided,
        vacuous=counts.cases - counts.nontrivial - counts.undecided,
        least_slack=counts.least_slack,
    )


def by_distance(weight: Weight) -> Weights:
    """Weights written as in the paper, from c(z, z′). Without a Lipschitz structure only w(z′, z′) is not 0."""

    def weights(setting: Setting, structure: Structure, z: Pair, target: Pair) -> Extended:
        if lipschitz := lipschitz_part(structure):
            return weight(setting, z, target, lipschitz.c(z, target))
        return weight(setting, z, target, ZERO) if z == target else ZERO

    return weights


def inclusion(
    problems: Problems, rate_set: RateSet, case: SampledCase, *, certify: bool, twin_factor: int = 1
) -> Outcome:
    """One case of F ⊂ F_Φ. A constructed ψ is tried on the vertex of F that is weakest against it.

    With `certify`, a random vertex is also tested against every ψ. The twin's rates are `twin_factor` times smaller.
    """
    phi, given = case.draw(problems)
    setting = lower_bounds.setting(case.show("phi", phi))
    structure = case.show("structure", placed_on(phi, given or Unstructured()))
    covering = rate_set(setting, structure)
    if covering.is_empty:
        return VACUOUS
    outcome = VACUOUS
    if psi := confusing_model(case.draws, setting, structure):
        evidence = divergences(phi, psi)
        eta = _least_informative(setting, covering, evidence)
        total = information(eta, evidence)
        assert total is not INFINITY
        if total < 1:
            return _violated(case, setting, structure, covering, eta, psi)
        outcome = Outcome(True, slack=total - 1, twin=lambda: total >= twin_factor)
    if not certify:
        return outcome
    eta = case.draw(vertices(covering, setting.suboptimal))
    answer = membership(setting, structure, eta)
    if answer.confusing:
        return _violated(case, setting, structure, covering, eta, answer.confusing)
    return replace(
        outcome, holds=answer.holds, twin=lambda: not membership(setting, structure, eta, twin_factor).confusing
    )


def covering_of(weights: Weights, setting: Setting, structure: Structure) -> Covering:
    pairs = setting.suboptimal
    rows = [constraint({z: _weight(weights(setting, structure, z, target)) for z in pairs}) for target in pairs]
    return Covering([row for row in rows if row is not None])


def _weight(value: Number | Extended) -> Extended:
    if isinstance(value, Infinity) or value == float("inf"):
        return INFINITY
    weight: Real = value if isinstance(value, Enclosure) else rational(value)
    if weight < 0:
        raise InvalidNumber(f"the weight {weight} is negative")
    return weight


def _least_informative(setting: Setting, covering: Covering, evidence: Mapping[Pair, Extended]) -> Rates:
    """The vertex with the least Σ η KL, when each KL is rounded down. φ ≪ ψ, so each is finite."""
    prices = dict.fromkeys(setting.suboptimal, ZERO)
    prices |= {z: round_down(kl, RATE_BITS) for z, kl in evidence.items() if kl is not INFINITY}
    return allocate(prices, covering, propose_basis, RATE_BITS).rates


def _violated(
    case: SampledCase, setting: Setting, structure: Structure, covering: Covering, eta: Rates, psi: MDP
) -> Outcome:
    """Report the shortest rounding of ψ that the paper's own definitions confirm."""
    phi = setting.model
    for model in [*(_rounded(setting, psi, parts) for parts in _DENOMINATORS), psi]:
        total = information(eta, divergences(phi, model))
        if total is not INFINITY and total < 1 and eta in covering and is_confusing(setting, model, structure):
            case.show("eta", eta)
            case.show("psi", model)
            return Outcome(False, slack=total - 1)
    raise AssertionError("a proposed counterexample did not survive its exact check")


def _rounded(setting: Setting, psi: MDP, parts: int) -> MDP:
    """Each changed law in multiples of 1/parts. Its best outcome takes the rest, so ψ tends to stay confusing."""

    def law(old: Distribution[_Key], new: Distribution[_Key], best: _Key) -> Distribution[_Key]:
        others = {key: floor(parts * chance) for key, chance in new.items() if key != best}
        return old if old == new else Distribution(others | {best: parts - sum(others.values())})

    def kernel(z: Pair) -> Kernel:
        old, new = setting.model[z], psi[z]
        return Kernel(law(old.p, new.p, max(new.p, key=setting.bias.__getitem__)), law(old.q, new.q, max(new.q)))

    return srl.MDP.of(psi.table(kernel))


def _laws(mdp: MDP, z: Pair) -> str:
    next_states = (f"{mdp.names.state(y)}: {number(chance, 4)}" for y, chance in sorted(mdp[z].p.items()))
    return f"{number(mdp[z].r)}; {shortened(next_states)}"
