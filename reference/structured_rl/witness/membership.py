"""Whether given rates lie in F_Φ. A search offers evidence, and only what is checked here decides."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from structured_rl.errors import Undecided
from structured_rl.exact.enclosures import Operand
from structured_rl.spec.covering import Rates, information
from structured_rl.spec.model import MDP, Pair
from structured_rl.spec.setting import Setting
from structured_rl.spec.structure import Condition
from structured_rl.witness.lagrangian import target_at
from structured_rl.witness.proofs import Alternative, Argument
from structured_rl.witness.structured import check_alternative, rules_out

Evidence: TypeAlias = tuple[Argument, Sequence[Alternative]]
"""About one suboptimal pair: an argument that may rule out its confusing models, and some that may escape."""


@dataclass(frozen=True)
class Membership:
    """`holds` is True, False, or None when no evidence decides. As a truth value, None raises `Undecided`."""

    holds: bool | None
    reason: str
    confusing: MDP | None = field(default=None, repr=False)
    """When false: a confusing model with Σ η KL < 1."""
    arguments: Mapping[Pair, Argument] | None = field(default=None, repr=False)
    """When true: for each suboptimal pair, multipliers that rule out every such model."""

    def __bool__(self) -> bool:
        if self.holds is None:
            raise Undecided(self.reason)
        return self.holds


def decide_membership(
    setting: Setting,
    conditions: Sequence[Condition],
    eta: Rates,
    level: Operand,
    search: Callable[[Pair], Iterable[Evidence]],
) -> Membership:
    """Whether η / level ∈ F_Φ."""
    names = setting.model.names
    arguments = {}
    for z in setting.suboptimal:
        for argument, alternatives in search(z):
            if rules_out(setting, conditions, target_at(setting, z), eta, argument, level):
                arguments[z] = argument
                break
            for alternative in alternatives:
                if information(eta, check_alternative(setting, conditions, alternative)) < level:
                    reason = f"a confusing model that favours {names.pair(z)} has Σ η KL < 1"
                    return Membership(False, reason, confusing=setting.model.changed(alternative.changes))
    for z in setting.suboptimal:
        if z not in arguments:
            return Membership(
                None, f"undecided at this precision: at {names.pair(z)}, η is near the boundary or the search failed"
            )
    return Membership(True, "multipliers prove that Σ η KL ≥ 1 for every confusing model", arguments=arguments)
