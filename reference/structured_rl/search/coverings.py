"""Proofs for the constants that are values of a finite covering program."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from structured_rl.exact.enclosures import Enclosure, Extended, Real, interval
from structured_rl.exact.functions import round_down, round_up
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE
from structured_rl.search.bases import propose_basis
from structured_rl.search.tilting import propose_kinf
from structured_rl.spec.covering import Covering, allocate
from structured_rl.spec.divergence import divergence
from structured_rl.spec.kinf import trivial_kinf
from structured_rl.spec.lipschitz import Lipschitz
from structured_rl.spec.model import Pair
from structured_rl.spec.relaxations import covering_set, lifted_threshold
from structured_rl.spec.setting import Setting
from structured_rl.witness.duality import charges
from structured_rl.witness.proofs import CoveringProof

_EXACT_BITS = 1_000_000
"""A rational value that could be longer than this is enclosed instead, so that its certificate can be read."""


def propose_rates_and_prices(
    setting: Setting, low: Covering, high: Covering, bits: int
) -> tuple[Mapping[Pair, Fraction], tuple[Fraction, ...]]:
    """Solve with the low weights, then scale the prices until they are affordable with the high ones."""
    allocation = allocate(setting.costs, low, propose_basis, bits)
    rational = low is high and not any(isinstance(w, Enclosure) for row in low.rows for w in row.values())
    denominators = {price.denominator for price in allocation.prices}
    if rational and sum(denominator.bit_length() for denominator in denominators) <= _EXACT_BITS:
        return allocation.rates, allocation.prices
    rates = {z: round_up(rate, bits) for z, rate in allocation.rates.items()}
    return rates, affordable(setting, high, allocation.prices, bits)


def affordable(setting: Setting, covering: Covering, prices: Sequence[Fraction], bits: int) -> tuple[Fraction, ...]:
    """The prices, rounded and scaled down until they charge no pair more than its gap."""
    prices = [round_down(price, bits) for price in prices]
    overload = ONE
    for z, charge in charges(covering, prices).items():
        _, most = interval(charge, Fraction(1, 2**bits))
        overload = max(overload, most / setting.gap(z))
    return tuple(round_down(price / overload, bits) for price in prices)


def propose_kl_proof(setting: Setting, structure: Lipschitz | None, bits: int) -> CoveringProof:
    """Each witness's lower bound is foreseen from its upper one, which spares computing it before the check."""
    witnesses = {}
    above: dict[tuple[Pair, Pair], Extended] = {}

    def below(setting: Setting, z: Pair, target: Pair, c: Real) -> Extended:
        phi, h, u = setting.model[z], setting.bias, lifted_threshold(setting, target, c)
        trivial = trivial_kinf(phi, h, u)
        if trivial is not None:
            above[z, target] = trivial
            return trivial
        witness = witnesses[z, target] = propose_kinf(phi, h, u, bits)
        kl = divergence(phi, witness.alternative)
        assert kl is not INFINITY
        upper = above[z, target] = round_up(kl, bits)
        # The alternative passes u by a little, and Kinf has the slope λ there, which slow mixing makes steep.
        _, overshoot = interval(witness.lam * (witness.alternative.value(h) - u))
        lower = upper * (1 - Fraction(8, 2**bits)) - 2 * overshoot
        return round_down(max(lower, upper / 2), bits)

    low = covering_set(setting, below, structure)
    high = covering_set(setting, lambda setting, z, target, c: above[z, target], structure)
    return CoveringProof(*propose_rates_and_prices(setting, low, high, bits), witnesses)
