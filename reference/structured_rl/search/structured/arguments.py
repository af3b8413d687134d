"""Completing, evaluating and rescaling Lagrange multipliers."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import localcontext
from fractions import Fraction
from itertools import groupby

from structured_rl.exact.enclosures import interval
from structured_rl.exact.infinity import INFINITY, Infinity
from structured_rl.exact.linear_systems import echelon_form
from structured_rl.exact.products import sum_of_products
from structured_rl.exact.random_variables import RandomVariable
from structured_rl.exact.rationals import ONE, ZERO, to_decimal
from structured_rl.search.tilting import decimal_tilt, float_tilt, precision, propose_kinf
from structured_rl.spec.covering import Rates
from structured_rl.spec.kinf import trivial_kinf
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Condition, Linear, Mean
from structured_rl.witness.lagrangian import PricedLaw, Target, combine, lagrangian_bound
from structured_rl.witness.proofs import Alternative, Argument, Multipliers, Split

NO_MULTIPLIERS = Multipliers(ZERO, {}, {}, {})

_BITS = 60
_MINOR = 1e-5
_FLOAT_RATE_BITS = 40
_INDISTINGUISHABLE_FROM_ZERO = Fraction(1, 2**4000)


def without_structure(setting: Setting, target: Pair, bits: int) -> tuple[Multipliers, Alternative | None]:
    """Theorem 2's multipliers for the rate 1, which hold under every structure, and its model, which may leave Φ."""
    phi, u = setting.model[target], setting.threshold(target)
    trivial = trivial_kinf(phi, setting.bias, u)
    if trivial is INFINITY:
        return replace(NO_MULTIPLIERS, lam=ONE), None
    if trivial is not None:
        return NO_MULTIPLIERS, Alternative(target, {})
    witness = propose_kinf(phi, setting.bias, u, bits)
    multipliers = Multipliers(witness.lam, {}, {}, {target: (witness.nu1, witness.nu2)})
    return multipliers, Alternative(target, {target: witness.alternative})


def completed(
    setting: Setting, conditions: Sequence[Condition], target: Target, eta: Rates, multipliers: Multipliers
) -> tuple[Fraction | Infinity, Multipliers]:
    """A rational lower bound on V_z(η), and the multipliers with the best ν₁ and ν₂ for these rates."""
    multipliers = _without_left_out_means(setting, conditions, multipliers)
    inequality = combine(setting, conditions, target, eta, multipliers)
    sums: dict[Pair, tuple[Fraction, Fraction]] = {}
    for priced in inequality.laws:
        rate = eta.get(priced.pair, ZERO)
        if rate is not INFINITY and rate > 0:
            nu1, nu2 = sums.get(priced.pair, (rate, rate))  # The rate is the best ν of a law without prices.
            sums[priced.pair] = (nu1, _best_nu(priced, rate)) if priced.part else (_best_nu(priced, rate), nu2)
    bound = lagrangian_bound(inequality, eta, sums)
    if bound is INFINITY:
        return INFINITY, replace(multipliers, sums={})
    proved = interval(bound, Fraction(1, 2**_BITS))[0] if bound > _INDISTINGUISHABLE_FROM_ZERO else ZERO
    return proved, replace(multipliers, sums=sums)


def scaled(argument: Argument, factor: Fraction) -> Argument:
    """The argument for factor · η, which proves factor times as much."""
    if isinstance(argument, Split):
        cases: list[Argument] = []
        for case, repeats in groupby(argument.cases):  # Neighbouring pieces often share one argument.
            cases += [scaled(case, factor)] * len(list(repeats))
        return Split(argument.union, cases)
    return Multipliers(
        argument.lam * factor,
        {position: mu * factor for position, mu in argument.linear.items()},
        {position: factor * RandomVariable.of(s) for position, s in argument.close.items()},
        {z: (nu1 * factor, nu2 * factor) for z, (nu1, nu2) in argument.sums.items()},
    )


def major(multipliers: Multipliers) -> Multipliers:
    """Without those that are far smaller than the largest. They belong to rates that are only a trace."""
    sizes = {i: abs(float(mu)) for i, mu in multipliers.linear.items()}
    least = _MINOR * max(sizes.values(), default=0)
    return replace(multipliers, linear={i: multipliers.linear[i] for i, size in sizes.items() if size > least})


def _without_left_out_means(setting: Setting, conditions: Sequence[Condition], multipliers: Multipliers) -> Multipliers:
    """Adjust the largest multipliers, so that the price of each left-out mean is exactly 0 and not just nearly."""
    linear = dict(multipliers.linear)
    rows = {i: row for i in linear if setting.left_out and isinstance(row := conditions[i], Linear)}
    means = [Mean(z) for z in setting.model.pairs if z[0] in setting.left_out] if rows else []
    while means:
        order = sorted(linear, key=lambda i: -abs(linear[i]))
        equations = [{i: rows[i].terms[mean] for i in order if mean in rows[i].terms} for mean in means]
        adjusted = {
            i: sum_of_products((k, linear[j]) for j, k in terms.items())
            for i, terms in echelon_form(equations, order).items()
        }
        negative = [i for i, mu in adjusted.items() if mu < 0 and not rows[i].equality]
        if not negative:
            return replace(multipliers, linear=linear | adjusted)
        del linear[negative[-1]]
    return multipliers


def _best_nu(priced: PricedLaw, rate: Fraction) -> Fraction:
    """The ν at which η p / (ν + price) sums to 1. A large rate goes with a small gap, and needs more digits."""
    distance = -priced.least + priced.prices
    if not any(distance.numerators.values()):
        return rate - priced.least
    if abs(rate.numerator.bit_length() - rate.denominator.bit_length()) < _FLOAT_RATE_BITS:
        rough = float_tilt(priced.law, distance)
        rough.move_to(1 / float(rate))
        return sum_of_products([(rate, Fraction(rough.level)), (-1, priced.least)])
    with localcontext(precision(_BITS + int(rate).bit_length())) as context:
        tilt = decimal_tilt(priced.law, distance)
        tilt.move_to(1 / to_decimal(rate, context))
    return rate * Fraction(tilt.level) - priced.least
