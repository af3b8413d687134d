"""The constants that are values of a finite covering program."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TypeAlias

from structured_rl.exact.enclosures import Extended, Real, interval
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ZERO
from structured_rl.spec.covering import Covering, Minimiser
from structured_rl.spec.divergence import divergence
from structured_rl.spec.kinf import KinfWitness, kinf_below, trivial_kinf
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import Pair
from structured_rl.spec.relaxations import covering_set, lifted_threshold
from structured_rl.spec.setting import Setting
from structured_rl.witness.duality import cost_of_rates, value_of_prices
from structured_rl.witness.proofs import CoveringProof, require
from structured_rl.witness.structured import check_change

Program: TypeAlias = Callable[[Minimiser], Real]
"""The specification's P, K_un or K_lip, with every argument but the last."""


def check_covering(low: Program, high: Program, proof: CoveringProof) -> tuple[Fraction, Fraction]:
    """Bounds on the value of a covering program whose weights lie between those of `low` and `high`."""

    def at_most(setting: Setting, F: Covering) -> Fraction:
        cost = cost_of_rates(setting, proof.rates)
        require(proof.rates in F, "the rates miss a constraint")
        return cost

    def at_least(setting: Setting, F: Covering) -> Fraction:
        return value_of_prices(setting, F, proof.prices)

    _, upper = interval(low(at_most))
    lower, _ = interval(high(at_least))
    return lower, upper


def kl_coverings(
    setting: Setting, structure: Lipschitz | None, witnesses: Mapping[tuple[Pair, Pair], KinfWitness]
) -> tuple[Covering, Covering]:
    """The KL covering set with each Kinf bounded from below, and with each bounded from above."""
    above: dict[tuple[Pair, Pair], Extended] = {}

    def below(setting: Setting, z: Pair, target: Pair, c: Real) -> Extended:
        u = lifted_threshold(setting, target, c)
        lower, above[z, target] = _kinf_bounds(setting, z, u, witnesses.get((z, target)))
        return lower

    low = covering_set(setting, below, structure)
    high = covering_set(setting, lambda setting, z, target, c: above[z, target], structure)
    require(set(witnesses) <= set(above), "a witness belongs to no weight")
    require(len(low.rows) == len(high.rows), "a Kinf has no witness")  # Its upper bound of ∞ has dropped a row.
    return low, high


def _kinf_bounds(setting: Setting, z: Pair, u: Real, witness: KinfWitness | None) -> tuple[Extended, Extended]:
    """A witness's alternative is shown as a confusing model, so it must be one even where Kinf needs no witness."""
    phi, h, where = setting.model[z], setting.bias, setting.model.names.pair(z)
    trivial = trivial_kinf(phi, h, u)
    if witness is None:
        return (ZERO, INFINITY) if trivial is None else (trivial, trivial)
    check_change(setting, z, witness.alternative)
    upper = divergence(phi, witness.alternative)
    passes = setting.passes(witness.alternative.value(h), u) and upper is not INFINITY
    require(passes, f"the alternative for {where} is not confusing")
    return (kinf_below(phi, h, u, witness), upper) if trivial is None else (trivial, trivial)
