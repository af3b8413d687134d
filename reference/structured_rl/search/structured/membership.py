"""Evidence on whether given rates lie in F_Φ, either way."""

from collections.abc import Iterator

from structured_rl.exact.enclosures import Operand, Real, interval
from structured_rl.exact.infinity import INFINITY
from structured_rl.exact.rationals import ONE, ZERO
from structured_rl.search.structured.arguments import scaled, without_structure
from structured_rl.search.structured.cases import Question, Subproblem
from structured_rl.search.structured.regions import Region
from structured_rl.search.structured.scaling import within_float_range
from structured_rl.spec.covering import Rates
from structured_rl.spec.model import Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Structure
from structured_rl.witness.lagrangian import target_at
from structured_rl.witness.membership import Evidence, Membership, decide_membership


def membership(setting: Setting, structure: Structure, eta: Rates, level: Operand = 1) -> Membership:
    """Whether η / level ∈ F_Φ."""
    conditions = structure.conditions(setting.model)
    region = Region(setting, conditions, [z for z, rate in eta.items() if rate is INFINITY])
    return decide_membership(setting, conditions, eta, level, lambda z: _attempts(region, z, eta, level * ONE))


def _attempts(region: Region, z: Pair, eta: Rates, level: Real) -> Iterator[Evidence]:
    """Theorem 2 first, which is cheap. Then the convex program. Last Theorem 2 again, which reaches any precision."""
    yield _by_theorem_2(region, z, eta, bits=40)
    _, unit = interval(level)
    per_unit: Rates = {pair: INFINITY if value is INFINITY else value / unit for pair, value in eta.items()}
    answer = None
    with within_float_range():
        answer = Subproblem(region, target_at(region.setting, z)).answer(Question(per_unit, 1e-12, ONE))
    if answer:
        yield scaled(answer.argument, unit), [alternative for _, alternative in answer.alternatives]
    yield _by_theorem_2(region, z, eta, bits=160)
    yield _by_theorem_2(region, z, eta, bits=640)


def _by_theorem_2(region: Region, z: Pair, eta: Rates, bits: int) -> Evidence:
    multipliers, alternative = without_structure(region.setting, z, bits)
    rate = eta.get(z, ZERO)
    factor = rate if rate is not INFINITY and rate > 0 else ONE
    inside = [alternative] if alternative and not region.broken_by(alternative) else []
    return scaled(multipliers, factor), inside
