"""Whether given rates lie in F_Φ, with evidence either way."""

from structured_rl.exact.enclosures import Operand
from structured_rl.spec.covering import Rates
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Structure
from structured_rl.witness.membership import Membership


def membership(setting: Setting, structure: Structure, eta: Rates, level: Operand = 1) -> Membership:
    """Whether η / level ∈ F_Φ."""
    raise NotImplementedError
