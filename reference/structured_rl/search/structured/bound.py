"""A proof of K_Φ under a structure, with one case for each suboptimal pair."""

from collections.abc import Sequence
from fractions import Fraction

from structured_rl.exact.functions import round_up
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.coverings import affordable
from structured_rl.search.programs import RateProgram
from structured_rl.search.progress import Progress, silent
from structured_rl.search.structured.arguments import scaled, without_structure
from structured_rl.search.structured.cases import Subproblem
from structured_rl.search.structured.planes import CuttingPlanes, Feasible, search_bits
from structured_rl.search.structured.regions import Region
from structured_rl.spec.covering import Covering
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Condition
from structured_rl.witness.lagrangian import proved_information, target_at
from structured_rl.witness.proofs import Alternative, StructuredProof


def find_structured_proof(
    setting: Setting, conditions: Sequence[Condition], width: Fraction, progress: Progress = silent
) -> StructuredProof:
    """A proof within the width, or the best that was reached. Every suboptimal pair needs a positive gap."""
    planes = search_by_pair(RateProgram(setting), conditions, width, progress)
    rates, arguments = planes.rates_and_arguments()
    binding = sorted(planes.binding_cuts(), key=lambda priced: priced[1].alternative.pair)
    covering = Covering([cut.weights for _, cut in binding])
    prices = affordable(setting, covering, [price for price, _ in binding], planes.bits)
    alternatives = [cut.alternative for _, cut in binding]
    return StructuredProof(rates, dict(zip(setting.suboptimal, arguments)), alternatives, prices)


def search_by_pair(
    program: RateProgram, conditions: Sequence[Condition], width: Fraction, progress: Progress
) -> CuttingPlanes:
    """Start from Theorem 2, whose rates are feasible under every structure."""
    setting = program.setting
    region = Region(setting, conditions)
    start, alternatives = theorem_2(program, search_bits(width))
    planes = CuttingPlanes(program, width, start)
    for alternative in alternatives:
        if not region.broken_by(alternative):
            planes.add(alternative)
    planes.narrow((Subproblem(region, target_at(setting, z)) for z in setting.suboptimal), progress)
    return planes


def theorem_2(program: RateProgram, bits: int) -> tuple[Feasible, list[Alternative]]:
    """The rates 1/Kinf with their arguments, and the closest model of each pair."""
    setting = program.setting
    rates, arguments, alternatives = {}, [], []
    for z in setting.suboptimal:
        multipliers, alternative = without_structure(setting, z, bits)
        (kinf,) = proved_information(setting, (), target_at(setting, z), {z: ONE}, multipliers)
        rates[z] = ZERO if kinf is INFINITY else round_up(1 / kinf, bits)
        arguments.append(scaled(multipliers, rates[z] or ONE))
        if alternative:
            alternatives.append(alternative)
    return Feasible(rates, arguments, ONE, program.cost(rates)), alternatives
